"""The plugin's skills and agents, and the server's tools, by name."""

import re
from typing import NamedTuple

import anyio
import yaml

from tests.mcp_server.client import SERVER
from tests.plugin.claude import PLUGIN
from tests.plugin.scripted import ENGINE


class Page(NamedTuple):
    head: dict
    body: str

    @classmethod
    def read(cls, file):
        _, head, body = file.read_text().split("---\n", 2)
        return cls(yaml.safe_load(head), body)

    @property
    def tools(self):
        return self.head.get("allowed-tools") or self.head["tools"].split(", ")

    @property
    def engine_tools(self):
        return {tool.removeprefix(ENGINE) for tool in self.tools if tool.startswith(ENGINE)}

    @property
    def code(self):
        return re.findall(r"`([^`]+)`", re.sub(r"```.*?```", "", self.body, flags=re.DOTALL))


SKILLS = {file.parent.name: Page.read(file) for file in sorted(PLUGIN.glob("skills/*/SKILL.md"))}
AGENTS = {file.stem: Page.read(file) for file in sorted(PLUGIN.glob("agents/*.md"))}
TOOLS = {tool.name for tool in anyio.run(SERVER.list_tools)}
