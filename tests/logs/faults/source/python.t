# RUN: python3 %s
import os
assert os.environ["FAULT"] != "0"
assert os.environ["FAULT"] == "0"
