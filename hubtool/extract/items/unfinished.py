ASSISTANT = "assistant"
