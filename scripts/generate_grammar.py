"""Turns SPIRV-Headers' JSON grammars into the tables that src/ir/grammar.h declares.

usage: generate_grammar.py GRAMMAR_DIRECTORY OUTPUT.c
"""

import json
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# Extended instruction sets that mix literals with ids. In all others every operand is an id.
MIXED_SETS = {
    "SM_SET_DEBUG_INFO": "extinst.debuginfo.grammar.json",
    "SM_SET_OPENCL_DEBUG_INFO": "extinst.opencl.debuginfo.100.grammar.json",
    "SM_SET_OPENCL_STD": "extinst.opencl.std.100.grammar.json",
}

FORMS = {
    "IdRef": "ID",
    "IdScope": "CONSTANT_ID",
    "IdMemorySemantics": "CONSTANT_ID",
    "LiteralInteger": "WORD",
    "LiteralFloat": "WORD",
    "LiteralString": "STRING",
    "LiteralContextDependentNumber": "NUMBER",
    "LiteralExtInstInteger": "EXT_INST",
    "LiteralSpecConstantOpInteger": "SPEC_OP",
    "PairLiteralIntegerIdRef": "CASE",
    "PairIdRefLiteralInteger": "ID_AND_WORD",
    "PairIdRefIdRef": "ID_AND_ID",
}

QUANTIFIERS = {None: "SM_ONCE", "?": "SM_OPTIONAL", "*": "SM_REPEATED"}


def value_of(enumerant: Json) -> int:
    return int(str(enumerant["value"]), 0)


def first_by_value(enumerants: list[Json]) -> list[Json]:
    """Sorted, without the aliases that older grammars list as entries of their own."""
    unique: dict[int, Json] = {}
    for enumerant in enumerants:
        unique.setdefault(value_of(enumerant), enumerant)
    return [unique[value] for value in sorted(unique)]


class Tables:
    def __init__(self) -> None:
        self.specs: list[str] = []
        self.enumerants: list[str] = []
        self.enum_spans: dict[str, str] = {}

    def enumerant_span(self, kind: Json, kinds: dict[str, Json]) -> str:
        if kind["kind"] not in self.enum_spans:
            rows = [
                f"{{{value_of(e)}u, {self.operand_span(e.get('parameters', []), kinds)}}}"
                for e in first_by_value(kind["enumerants"])
            ]
            self.enum_spans[kind["kind"]] = f"{{{len(self.enumerants)}, {len(rows)}}}"
            self.enumerants += rows
        return self.enum_spans[kind["kind"]]

    def operand_spec(self, operand: Json, kinds: dict[str, Json]) -> str:
        kind = kinds[operand["kind"]]
        span = "{0, 0}"
        if "enumerants" not in kind:
            form = FORMS[kind["kind"]]
        elif any("parameters" in e for e in kind["enumerants"]):
            form = "MASK" if kind["category"] == "BitEnum" else "ENUM"
            span = self.enumerant_span(kind, kinds)
        else:
            form = "WORD"
        return f"{{SM_FORM_{form}, {QUANTIFIERS[operand.get('quantifier')]}, {span}}}"

    def operand_span(self, operands: list[Json], kinds: dict[str, Json]) -> str:
        rows = [
            self.operand_spec(operand, kinds)
            for operand in operands
            if operand["kind"] not in ("IdResultType", "IdResult")
        ]
        self.specs += rows
        return f"{{{len(self.specs) - len(rows)}, {len(rows)}}}"

    def instruction_row(self, instruction: Json, kinds: dict[str, Json]) -> str:
        operands = instruction.get("operands", [])
        names = [operand["kind"] for operand in operands]
        has_type, has_result = int("IdResultType" in names), int("IdResult" in names)
        span = self.operand_span(operands, kinds)
        return f'{{"{instruction["opname"]}", {has_type}, {has_result}, {span}}}'


def array(declaration: str, rows: list[str]) -> str:
    return f"const {declaration}[] = {{\n" + "".join(f"    {row},\n" for row in rows) + "};\n"


def counted_array(row_type: str, name: str, rows: list[str]) -> str:
    count = f"const uint32_t {name}_count = sizeof {name} / sizeof *{name};\n"
    return array(f"{row_type} {name}", rows) + count


def kinds_of(grammar: Json) -> dict[str, Json]:
    return {kind["kind"]: kind for kind in grammar.get("operand_kinds", [])}


def implied_capabilities(capabilities: list[Json]) -> list[str]:
    values = {
        name: value_of(capability)
        for capability in capabilities
        for name in [capability["enumerant"], *capability.get("aliases", [])]
    }
    return [
        f"{{{value_of(capability)}, {values[name]}}}"
        for capability in first_by_value(capabilities)
        for name in capability.get("capabilities", [])
    ]


def generate(directory: Path) -> str:
    def load(name: str) -> Json:
        grammar: Json = json.loads((directory / name).read_text(encoding="utf-8"))
        return grammar

    core = load("spirv.core.grammar.json")
    kinds = kinds_of(core)
    tables = Tables()

    instructions, index = ["{0}"], {}
    for instruction in core["instructions"]:
        if instruction["opcode"] not in index:
            index[instruction["opcode"]] = len(instructions)
            instructions.append(tables.instruction_row(instruction, kinds))

    extended = []
    for name, file in MIXED_SETS.items():
        grammar = load(file)
        for instruction in grammar["instructions"]:
            span = tables.operand_span(instruction.get("operands", []), kinds | kinds_of(grammar))
            extended.append(f"{{{name}, {instruction['opcode']}, {span}}}")

    version = f"{core['major_version']}.{core['minor_version']} revision {core['revision']}"
    rows = [f"[{opcode}] = {row}" for opcode, row in index.items()]
    implications = implied_capabilities(kinds["Capability"]["enumerants"])
    return "\n".join(
        [
            '/* Generated by scripts/generate_grammar.py. */\n#include "ir/grammar.h"\n',
            f'const char sm_grammar_version[] = "{version}";',
            f"const uint32_t sm_grammar_minor_version = {core['minor_version']};\n",
            array("sm_operand_spec sm_operand_specs", tables.specs),
            array("sm_enumerant sm_enumerants", tables.enumerants),
            array("sm_opcode_info sm_opcode_infos", instructions),
            counted_array("uint16_t", "sm_opcode_rows", rows),
            counted_array("sm_ext_inst_info", "sm_ext_inst_infos", extended),
            counted_array("sm_implication", "sm_implications", implications),
        ]
    )


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(generate(Path(sys.argv[1])), encoding="utf-8")
