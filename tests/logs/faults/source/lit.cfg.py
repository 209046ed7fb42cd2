import os

import lit.formats

config.name, config.suffixes, config.test_format = "S", [".t"], lit.formats.ShTest(False)  # noqa
config.environment["FAULT"] = os.environ["FAULT"]  # noqa
