"""A test format with the rules of upstream's: split modes, several devices and XFAIL."""

import re

import lit.formats
import lit.Test
import lit.TestRunner
from lit.BooleanExpression import BooleanExpression

RUN_MARKS = ("%{run}", "%{run-unfiltered-devices}", "%{run-aux}")
DEVICE_FEATURE = r"\b(?:level_zero|opencl|cuda|hip|cpu|gpu|arch-\w+|any-device-is-\w+)\b"


def holds(expression, features):
    return expression == "*" or BooleanExpression.evaluate(expression, features)


def supports(test, features):
    return all(holds(wanted, features) for wanted in test.requires) and not any(
        holds(refused, features) for refused in test.unsupported
    )


def expects_failure(test, features):
    return any(holds(expression, features) for expression in test.xfails)


def may_be_built(test, features):
    """Without devices, a condition that names one cannot rule a test out."""
    known = [text for text in test.requires if not re.search(DEVICE_FEATURE, text)]
    refusals = [text for text in test.unsupported if not re.search(DEVICE_FEATURE, text)]
    return all(holds(text, features) for text in known) and not any(
        holds(text, features) for text in refusals
    )


def eligible_devices(test):
    features = test.config.device_features
    devices = [device for device in features if supports(test, features[device])]
    if len(devices) < 2:
        return devices
    return [device for device in devices if not expects_failure(test, features[device])]


def lines_for(directive, config, devices):
    """Before LLVM 16, a directive is a plain string."""
    text = getattr(directive, "command", directive)
    is_run = any(mark in text for mark in RUN_MARKS)
    if config.test_mode == ("build-only" if is_run else "run-only"):
        return []
    if "%{run}" not in text:
        return [directive]
    lines = []
    for device in devices:
        command = text.replace("%{run}", config.device_prefixes[device])
        conditions = dict.fromkeys(config.device_features[device], True)
        (command,) = lit.TestRunner.applySubstitutions([command], [], conditions)
        if text is not directive:
            command = lit.TestRunner.CommandDirective(
                directive.start_line_number, directive.end_line_number, directive.keyword, command
            )
        lines.append(command)
    return lines


class EndToEndTest(lit.formats.ShTest):
    def execute(self, test, lit_config):
        config = test.config
        parsed = lit.TestRunner._parseKeywords(test.getSourcePath(), require_script=True)
        test.xfails += parsed["XFAIL:"] or []
        test.requires += parsed["REQUIRES:"] or []
        test.unsupported += parsed["UNSUPPORTED:"] or []
        if parsed["ALLOW_RETRIES:"]:
            test.allowed_retries = parsed["ALLOW_RETRIES:"][0]

        devices = eligible_devices(test)
        if config.test_mode == "build-only":
            if not may_be_built(test, config.available_features):
                return lit.Test.Result(lit.Test.UNSUPPORTED, "No supported triple to build for")
        elif not devices:
            return lit.Test.Result(lit.Test.UNSUPPORTED, "No supported devices to run the test on")

        script = [line for each in parsed["RUN:"] for line in lines_for(each, config, devices)]
        if not script:
            return lit.Test.Result(lit.Test.UNSUPPORTED, "Lit script is empty")
        directory, base = lit.TestRunner.getTempPaths(test)
        script = lit.TestRunner.applySubstitutions(
            script,
            lit.TestRunner.getDefaultSubstitutions(test, directory, base),
            dict.fromkeys(config.available_features, True),
        )
        result = lit.TestRunner._runShTest(test, lit_config, False, script, base)

        if len(devices) == 1 and expects_failure(test, config.device_features[devices[0]]):
            expected = {lit.Test.PASS: lit.Test.XPASS, lit.Test.FAIL: lit.Test.XFAIL}
            result.code = expected.get(result.code, result.code)
        test.xfails = []
        return result
