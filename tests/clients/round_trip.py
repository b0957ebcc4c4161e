"""Reads and writes through Python's official client: round_trip.py VERSION URL_OR_BINARY"""

import asyncio
import os
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.extensions.skills.client import SkillsClientExtension


async def main(version: str, target: str) -> None:
    headers = {"Authorization": f"Bearer {os.environ['MCP_BEARER_TOKEN']}"}
    async with httpx2.AsyncClient(headers=headers) as http:
        if target.startswith("http"):
            server = streamable_http_client(target, http_client=http)
        else:
            server = StdioServerParameters(command=target, args=["stdio"], env=dict(os.environ))
        mode = "auto" if version == "2026-07-28" else "legacy"
        async with Client(server, mode=mode, extensions=[SkillsClientExtension()]) as client:
            assert client.protocol_version == version, client.protocol_version
            await round_trip(client)
            await print_skills(client)


async def round_trip(client: Client) -> None:
    uri = "ls-design://entries/project-context"
    old = (await client.call_tool("design_read_entry", {"id": "project-context"})).structured_content
    assert (await client.read_resource(uri)).contents[0].text == old["content"]
    update = {
        "id": "project-context",
        "content": "Grüße aus Python",
        "expectedRevision": old["revision"],
        "changeSummary": "A test",
        "confirmation": "UPDATE_ENTRY",
    }
    assert (await client.call_tool("design_update_entry", update)).structured_content["changed"]
    assert (await client.call_tool("design_update_entry", update)).is_error
    # This client caches whatever a server lets it.
    assert (await client.read_resource(uri)).contents[0].text == update["content"]


async def print_skills(client: Client) -> None:
    """Names each skill that passes the client's checks of its listing, digest and frontmatter."""
    skills = client.extension(SkillsClientExtension)
    for skill in (await skills.list_skills()).skills:
        await skills.read_file(skill)
        await skills.read_directory(skill.uri.removesuffix("/SKILL.md"))
        print(skill.uri)


asyncio.run(main(*sys.argv[1:]))
