#!/bin/sh
# Tests build/bin/systole against real Ollama and llama.cpp servers. Arguments go to `go test`.
# What OLLAMA, LLAMA_SERVER and MODEL_GGUF do not name is installed into .tools/integration.
set -eu
cd "$(dirname "$0")/../.."
tools_directory="$PWD/.tools/integration"
model_repository=HuggingFaceTB/SmolLM3-3B

# install_packages ENVIRONMENT PACKAGE...
install_packages() {
	environment_directory="$tools_directory/$1"
	shift
	[ ! -e "$environment_directory/.installed" ] || return 0
	if ! command -v micromamba >/dev/null; then
		echo "make integration needs micromamba to install $* from conda-forge." >&2
		echo "See https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
		exit 1
	fi
	echo "Installing $*"
	micromamba create --yes --quiet --root-prefix "$tools_directory/mamba" --prefix "$environment_directory" --override-channels --channel conda-forge "$@"
	touch "$environment_directory/.installed"
}

# build_model OUTPUT_FILE needs 14 GB of disk space while it runs, and keeps 2 GB.
build_model() {
	install_packages llama.cpp 'llama.cpp=*=cpu*'
	download_directory="$tools_directory/download"
	mkdir -p "$download_directory"
	echo "Downloading $model_repository (6 GB)"
	for name in config.json chat_template.jinja tokenizer.json tokenizer_config.json model.safetensors.index.json \
		model-00001-of-00002.safetensors model-00002-of-00002.safetensors; do
		[ ! -e "$download_directory/$name" ] || continue
		curl -fsSL --retry 3 -o "$download_directory/partial" "https://huggingface.co/$model_repository/resolve/main/$name"
		mv "$download_directory/partial" "$download_directory/$name"
	done
	"$python" build/integration/convert_smollm3.py "$download_directory" "$download_directory/bf16.gguf"
	"$tools_directory/llama.cpp/bin/llama-quantize" "$download_directory/bf16.gguf" "$download_directory/q4.gguf" Q4_0 >"$tools_directory/quantize.log" 2>&1
	mv "$download_directory/q4.gguf" "$1"
	rm -r "$download_directory"
}

install_packages python gguf numpy
python="$tools_directory/python/bin/python"
if [ -z "${OLLAMA:-}" ]; then
	install_packages ollama 'ollama=*=cpu*'
	OLLAMA="$tools_directory/ollama/bin/ollama"
fi
if [ -z "${LLAMA_SERVER:-}" ]; then
	install_packages llama.cpp 'llama.cpp=*=cpu*'
	LLAMA_SERVER="$tools_directory/llama.cpp/bin/llama-server"
fi
if [ -z "${MODEL_GGUF:-}" ]; then
	MODEL_GGUF="$tools_directory/smollm3-3b-q4_0.gguf"
	[ -e "$MODEL_GGUF" ] || build_model "$MODEL_GGUF"
fi
MODEL_GGUF="$(cd "$(dirname "$MODEL_GGUF")" && pwd)/$(basename "$MODEL_GGUF")"
ALL_CLEAR_GGUF="$tools_directory/all-clear.gguf"
"$python" build/integration/make_all_clear_model.py "$ALL_CLEAR_GGUF"

export OLLAMA LLAMA_SERVER MODEL_GGUF ALL_CLEAR_GGUF SYSTOLE_PROGRAM="$PWD/build/bin/systole"
exec go test -tags integration -count=1 -v -timeout 2h ./backend/cmd/systole/integration "$@"
