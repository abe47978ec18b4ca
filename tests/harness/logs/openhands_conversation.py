"""Has the OpenHands SDK make some editor calls, and so write a real log. No model is called.

python openhands_conversation.py WORKSPACE LOGS CALLS_AS_JSON
"""

import json
import sys

from openhands.sdk import Agent, Conversation, Message, TextContent, Tool
from openhands.sdk.llm import MessageToolCall
from openhands.sdk.testing import TestLLM
from openhands.tools.file_editor import FileEditorTool

workspace, logs, calls = sys.argv[1:]
replies = [
    Message(
        role="assistant",
        content=[],
        tool_calls=[
            MessageToolCall(
                id=f"call_{number}",
                name=FileEditorTool.name,
                arguments=json.dumps(call),
                origin="completion",
            )
        ],
    )
    for number, call in enumerate(json.loads(calls))
]
replies.append(Message(role="assistant", content=[TextContent(text="Done.")]))
agent = Agent(llm=TestLLM.from_messages(replies), tools=[Tool(name=FileEditorTool.name)])
conversation = Conversation(agent, workspace=workspace, persistence_dir=logs, visualizer=None)
conversation.send_message("Edit the files.")
conversation.run()
conversation.close()
