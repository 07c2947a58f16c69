"""Runs the text-file tests of the kinds. docs/architecture.md describes their format.

usage: run.py SPVMORPH GRAMMAR.json [--refresh] [FILE.test...]
"""

import difflib
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROTO = (HERE.parent.parent / "src/sequence/formats.proto").read_text()
MESSAGES = {
    name: [(field, kind) for kind, field in re.findall(r"(\w+) (\w+) = \d+;", body)]
    for name, body in re.findall(r"^message (\w+) \{(.*?)^\}", PROTO, re.M | re.S)
}


class Names:
    """Gives each %name a number, so that modules, facts and entries can all use names."""

    def __init__(self):
        self.numbers = {}

    def number(self, match):
        return str(self.numbers.setdefault(match.group(1), len(self.numbers) + 1))

    def to_numbers(self, text, prefix=""):
        return re.sub(r"%(\w+)", lambda match: prefix + self.number(match), text)

    def to_names(self, text):
        names = {str(number): name for name, number in self.numbers.items()}

        def name(match):
            number = match.group(1)
            return "%" + names.get(number, number if int(number) >= 1000 else "borrowed")

        return re.sub(r"%(\d+)", name, text)


def parse_value(tokens, kind, opcodes):
    """Reads the form that `spvmorph show` prints."""
    token = tokens.pop(0)
    if token not in "[(":
        words = {"true": True, "false": False, **opcodes}
        return int(token) if token.isdigit() else words.get(token, token)
    values = []
    while tokens[0] not in "])":
        inner = kind if token == "[" else MESSAGES[kind][len(values)][1]
        values.append(parse_value(tokens, inner, opcodes))
    tokens.pop(0)
    return values if token == "[" else dict(zip(dict(MESSAGES[kind]), values))


def instructions_of(assembly):
    """Lines of assembly in the form that `spvmorph show` prints. Literals are numbers."""
    messages = []
    for line in assembly:
        result, opcode, operands = re.fullmatch(r"(?:(%\w+) = )?(\w+) ?(.*)", line).groups()
        operands = operands.split()
        result_type = operands.pop(0) if result and operands else 0
        operands = ",".join(f"({1 if word[0] == '%' else 6},[{word}])" for word in operands)
        messages.append(f"({opcode},{result_type},{result or 0},[{operands}])")
    return f"[{','.join(messages)}]"


def parse_entry(line, opcodes):
    name, *assignments = line.split()
    fields = dict(MESSAGES[dict(MESSAGES["Transformation"])[name]])
    message = {}
    for field, text in (assignment.split("=") for assignment in assignments):
        message[field] = parse_value(re.findall(r"\w+|[][()]", text), fields[field], opcodes)
    return {name: message}


def expand_fact(line):
    """`dead %b`, `uniform 0 1 [2] [7]` and the like, as JSON."""
    word, *values = line.split()
    values = [json.loads(value) for value in values]
    claims = {
        "dead": ("blockIsDeadFact", "blockId"),
        "livesafe": ("functionIsLivesafeFact", "functionId"),
        "irrelevant": ("idIsIrrelevant", "resultId"),
        "pointee": ("pointeeValueIsIrrelevantFact", "pointerId"),
    }
    if word in claims:
        return {claims[word][0]: {claims[word][1]: values[0]}}
    if word == "range":
        return {"valueRangeFact": dict(zip(("resultId", "least", "most"), values))}
    if word == "synonym":
        return {"dataSynonymFact": {"data1": {"object": values[0]}, "data2": {"object": values[1]}}}
    element = dict(zip(("descriptorSet", "binding", "index"), values))
    fact = {"uniformBufferElementDescriptor": element, "constantWord": values[3]}
    return {"constantUniformFact": fact}


def edited(text, edits, name):
    for edit in edits:
        old, new = edit.split(" => ")
        assert text.count(old) == 1, f"'{old}' is not in {name} exactly once"
        text = text.replace(old, new.replace(" ; ", "\n").replace("&", old))
    return text


def module_text(name, edits):
    return edited((HERE / "modules" / f"{name}.spvasm").read_text(), edits, name)


class Case:
    def __init__(self, text):
        self.head, _, self.expected_change = text.partition("--- change\n")
        self.sections = {}
        for title, body in re.findall(r"^--- (.*)\n((?:(?!--- ).*\n)*)", self.head, re.M):
            lines = [line for line in body.splitlines() if line and not line.startswith("#")]
            self.sections[title.split()[0]] = (title.split()[-1], lines)

    def with_functions(self, line):
        """`@name` is the section of that title, and `@name{old => new}` an edited copy."""

        def expand(match):
            name, edit = match.groups()
            text = edited("\n".join(self.lines(name)), [edit] if edit else [], name)
            return instructions_of(text.splitlines())

        return re.sub(r"(@\w+)(?:\{(.*?)\})?", expand, line)

    def lines(self, section):
        return self.sections.get(section, (None, []))[1]

    def replay(self, spvmorph, folder, entries, *options):
        (folder / "in.json").write_text(json.dumps({"transformation": entries}))
        command = [spvmorph, "replay", "in.spvasm", "in.json", "-o", "out.spvasm", *options]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0 and "fact[" not in done.stderr, done.stderr
        listing = (folder / "out.spvasm").read_text().splitlines()
        return done.stderr, [line.strip() for line in listing if not line.startswith(";")]

    def run(self, spvmorph, opcodes, folder):
        """Checks each entry's verdict, and returns how the module changed."""
        names = Names()
        (folder / "in.spvasm").write_text(
            names.to_numbers(module_text(*self.sections["module"]), "%")
        )
        facts = [expand_fact(names.to_numbers(line)) for line in self.lines("facts")]
        (folder / "in.facts").write_text(json.dumps({"fact": facts}))
        steps = [re.fullmatch(r"(.*?)(?: ([!?]) (.*))?", line) for line in self.lines("sequence")]
        entries = [
            parse_entry(names.to_numbers(self.with_functions(step[1])), opcodes) for step in steps
        ]

        _, before = self.replay(spvmorph, folder, [])
        skipping = [] if self.sections["sequence"][0] == "regardless" else ["--sound"]
        log, after = self.replay(spvmorph, folder, entries, *skipping, "--audit", "--verbose")
        for number, step in enumerate(steps, 1):
            told = re.search(rf"entry {number} \(\w+\) is (?:skipped|(.*?unsound)): (.*)", log)
            mark = told and ("?" if told.group(1) else "!")
            assert mark == step.group(2) and (
                not told or step.group(3) in told.group(2)
            ), f"{step.group(0)}\n  got: {told.group(0) if told else 'fine'}"
        if any(step.group(2) == "?" for step in steps):
            self.check_unsound_entries_apply(spvmorph, folder, entries)

        diff = list(difflib.unified_diff(before, after, n=1, lineterm=""))[3:]
        return "".join(names.to_names("..." if d.startswith("@@") else d) + "\n" for d in diff)

    def check_unsound_entries_apply(self, spvmorph, folder, entries):
        """As in spirv-fuzz. The result may be beyond disassembling, so it stays binary."""
        (folder / "in.json").write_text(json.dumps({"transformation": entries}))
        command = [spvmorph, "replay", "in.spvasm", "in.json", "-o", "out.spv"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0 and "unsound" in done.stdout, done.stdout + done.stderr


def run_file(path, spvmorph, opcodes, refresh):
    texts = re.split(r"^(?==== )", path.read_text(), flags=re.M)[1:]
    assert texts, f"{path} has no cases"
    refreshed, failures = [], 0
    for text in texts:
        case = Case(text.rstrip("\n") + "\n")
        try:
            with tempfile.TemporaryDirectory() as folder:
                change = case.run(spvmorph, opcodes, Path(folder))
            assert refresh or change == case.expected_change, f"the change was:\n{change}"
            refreshed.append(case.head + (f"--- change\n{change}" if change else ""))
        except AssertionError as failure:
            print(f"FAILED {path.name}: {text.splitlines()[0][4:]}\n  {failure}")
            failures += 1
    if refresh and not failures:
        path.write_text("\n".join(refreshed))
    return failures


def main(spvmorph, grammar, *rest):
    spvmorph = str(Path(spvmorph).resolve())
    instructions = json.loads(Path(grammar).read_text())["instructions"]
    opcodes = {instruction["opname"]: instruction["opcode"] for instruction in instructions}
    kinds = subprocess.run([spvmorph, "kinds"], capture_output=True, text=True, check=True).stdout
    # Without names it runs one file for each kind, so a kind that has none fails.
    paths = [Path(word) for word in rest if word != "--refresh"] or [
        HERE / f"{line.split()[0]}.test" for line in kinds.splitlines()
    ]
    failures = sum(run_file(path, spvmorph, opcodes, "--refresh" in rest) for path in paths)
    print(f"{len(paths)} files, {failures} failures")
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
