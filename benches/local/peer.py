"""llama.cpp's schema mode: peer.py MODEL.gguf. Answers each JSON line on stdin with one on stdout."""

import json
import os
import sys
from typing import Any

from llama_cpp import Llama


def main(path: str) -> None:
    threads = int(os.environ["TYPED_LLM_THREADS"])
    model = Llama(path, n_ctx=3072, n_threads=threads, n_threads_batch=threads, verbose=False)
    for line in sys.stdin:
        reply: Any = model.create_chat_completion(**json.loads(line), temperature=0)
        text = reply["choices"][0]["message"]["content"]
        print(json.dumps({"text": text, "tokens": reply["usage"]["completion_tokens"]}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
