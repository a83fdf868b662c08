"""The options of a command as its table has them, hidden ones too, and values to try for each."""

import re

# By the name that the help gives the value. Any other is given numbers.
VALUES = {
    "REGEX": ["e", "a"],
    "EXPR": ["not @slow", "not @quick"],
    "K/N": ["1/2", "2/2"],
    "MODE:N": ["until-pass:2", "until-fail:2"],
    "S": ["900", "1000"],
    "SIZE": ["1MB", "2MB"],
    "'COMMAND'": ["env WRAPPED=1", "env OTHER=1"],
    "NAME=VALUE": ["A=1", "B=2"],
    "VAR=VALUE": ["STRICT=ON", "B=2"],
    "NAME=REGEX": ["a=(1)", "b=(2)"],
    "F": ["one", "two"],
    "DIR": ["first", "second"],
}


def options_of(case, command):
    """Each spelling's words with each of its values; with none, just the option."""
    script = case.tare("completions", "zsh", code=0).out
    specs = re.search(rf"(?s)\n    {command}\) specs=\((.*?)\n    \) ;;", script)[1]
    pattern = r'(?m)^ +"\*(-[\w-]+)(?:=-?)?\[.*\](?:::?((?:\\\\:|[^:])+):(.*))?"$'
    options = {}
    for name, kind, action in re.findall(pattern, specs):
        choices = re.fullmatch(r"\{compadd ([\w -]+)\}", action)
        values = choices[1].split() if choices else VALUES.get(kind.replace("\\", ""), ["2", "3"])
        options[name] = [f"{name}={value}" for value in values] if kind else [name]
    case.assertEqual(len(options), len(set(re.findall(r'"\*(-[\w-]+)', specs))))
    return {name: words for name, words in options.items() if name not in ("--help", "-h")}
