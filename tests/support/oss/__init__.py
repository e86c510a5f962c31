"""An imitation of Alibaba Cloud OSS, with the service's quirks. oss_server.py runs it."""
