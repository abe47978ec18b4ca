"""Turns agents' logs into a corpus. docs/logs.md says what is kept and what is left out.

records -> one reader an agent -> Session (files, retries) -> Harvest -> corpus
"""

_AGENTS = {
    "claude-code": "Claude Code",
    "codex": "Codex",
    "trae": "TRAE",
    "openhands": "OpenHands",
    "plain": "the logged tool",
}
FAMILIES = {
    f"{agent}-{verdict}": f"Calls that {tool} {verdict}, judged by {judge}."
    for agent, tool in _AGENTS.items()
    for verdict, judge in (("accepted", "its result"), ("rejected", "the model's retry, if any"))
} | {"plain-unknown": "Calls logged with no result: only a single literal match is judged."}
