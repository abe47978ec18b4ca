"""Turns agents' logs into a corpus. docs/logs.md says what is kept and what is left out.

records -> one reader an agent -> Session (files, retries) -> Harvest -> corpus
"""

_AGENTS = {
    "claude-code": "Claude Code",
    "codex": "Codex",
    "trae": "TRAE",
    "openhands": "OpenHands",
    "messages": "the logged tool",
    "plain": "the logged tool",
}
FAMILIES = {
    f"{agent}-{verdict}": f"Calls that {tool} {verdict}, judged by {judge}."
    for agent, tool in _AGENTS.items()
    for verdict, judge in (("accepted", "its result"), ("rejected", "the model's retry, if any"))
} | {
    f"{agent}-unknown": "Edits logged with no result: only a single literal match is judged."
    for agent in ("plain", "messages", "predictions")
}
