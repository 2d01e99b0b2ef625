"""Writes a tiny GGUF model that replies HEARTBEAT_OK to every prompt. Requires the gguf and numpy packages.

It shows what Systole records when a real server truncates a prompt, in seconds instead of minutes.

Usage: python make_all_clear_model.py OUTPUT_FILE
"""
import itertools
import string
import sys

import gguf
import numpy as np

WIDTH = 64
END_TOKEN_ID = 2
WORD_START = "▁"

# Pieces of up to three letters give about as many tokens for English text as a real tokenizer.
pieces = ["".join(letters) for length in (1, 2, 3) for letters in itertools.product(string.ascii_lowercase, repeat=length)]
text_tokens = [WORD_START, *pieces, *(WORD_START + piece for piece in pieces), "HEARTBEAT_OK"]
tokens = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), *text_tokens]
token_types = [gguf.TokenType.UNKNOWN, *[gguf.TokenType.CONTROL] * 2, *[gguf.TokenType.BYTE] * 256, *[gguf.TokenType.NORMAL] * len(text_tokens)]
reply_token_id = len(tokens) - 1

writer = gguf.GGUFWriter(sys.argv[1], "llama")
writer.add_context_length(32768)
writer.add_embedding_length(WIDTH)
writer.add_block_count(1)
writer.add_feed_forward_length(WIDTH)
writer.add_head_count(1)
writer.add_head_count_kv(1)
writer.add_layer_norm_rms_eps(1e-5)
writer.add_rope_dimension_count(WIDTH)
writer.add_tokenizer_model("llama")
writer.add_token_list(tokens)
writer.add_token_scores([0.0] * len(tokens))
writer.add_token_types(token_types)
writer.add_bos_token_id(1)
writer.add_eos_token_id(END_TOKEN_ID)

# The block adds nothing, so the last token decides: the reply token follows any other, and the end token follows it.
embeddings = np.ones((len(tokens), WIDTH), np.float32)
embeddings[reply_token_id] = -1
output_weights = np.zeros((len(tokens), WIDTH), np.float32)
output_weights[reply_token_id] = 1
output_weights[END_TOKEN_ID] = -1
writer.add_tensor("token_embd.weight", embeddings)
writer.add_tensor("output.weight", output_weights)
for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
    writer.add_tensor(f"{name}.weight", np.ones(WIDTH, np.float32))
for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
    writer.add_tensor(f"blk.0.{name}.weight", np.zeros((WIDTH, WIDTH), np.float32))
writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
