"""A contract for import-linter, which can forbid packages but cannot permit only a few."""

import sys

from importlinter import Contract, ContractCheck, fields, output


class OnlyImports(Contract):
    """Outside the `exempt` parts, import only ourselves, the standard library and the `allowed`."""

    allowed = fields.SetField(subfield=fields.StringField())
    exempt = fields.SetField(subfield=fields.StringField())

    def check(self, graph, verbose):
        permitted = {"lecturelib", *self.allowed, *sys.stdlib_module_names}
        faults = [
            f"{module} imports {imported}"
            for module in sorted(graph.modules)
            if ".".join(module.split(".")[:2]) not in self.exempt
            for imported in graph.find_modules_directly_imported_by(module)
            if imported.partition(".")[0] not in permitted
        ]
        return ContractCheck(kept=not faults, metadata={"faults": faults})

    def render_broken_contract(self, check):
        for fault in check.metadata["faults"]:
            output.print_error(fault)
