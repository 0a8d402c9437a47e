# Each target first installs what it lacks. docs/testing.md describes the tests.

CUDA := CUDA_HOME="$(CURDIR)/.tools/cuda"
TEST := $(CUDA) cargo test --profile checked
OLDER_PTXAS := $(CURDIR)/.tools/wheels-12/nvidia/cuda_nvcc/bin/ptxas
FUZZ := SEEDS=$(or $(SEEDS),0..20000) OLDER_PTXAS="$(OLDER_PTXAS)" $(TEST) --test suite -- --quiet
LINTERS := PYTHONPATH=.tools/linters
LL2PTX := target/release/ll2ptx

.PHONY: build demo dist wheel integration conformance test test-wheel fuzz stress gpu-test bench gpu-bench hot-functions lint

build:
	@scripts/setup build
	cargo build --release

demo: build
	@scripts/setup test
	$(LL2PTX) -mcpu=sm_80 testdata/examples/saxpy.ll -o target/saxpy.ptx
	@cat target/saxpy.ptx
	scripts/ptxas-verify -v target/saxpy.ptx
	$(LL2PTX) run target/saxpy.ptx --block 4 i32=4 f32=2 'f32[]=1,2,3,4' 'f32[]=10,20,30,40'

# `make test ONLY=name` runs the tests whose names contain `name`.
test:
	@scripts/setup build test
	cargo build --profile checked --lib --tests
	$(TEST) --no-fail-fast -- $(ONLY)
	$(if $(ONLY),,$(MAKE) --no-print-directory test-wheel)

test-wheel:
	@scripts/setup build test wheel
	cargo build --profile checked
	scripts/wheel target/checked target/tmp/wheels
	$(CUDA) tests/python/run target/tmp/wheels/*.whl

fuzz:
	@scripts/setup build test fuzz
	$(FUZZ) random/
	$(FUZZ) csmith/

stress:
	@scripts/setup build test
	SEEDS=$(or $(SEEDS),0..2000) $(TEST) --test suite -- --quiet stress/

gpu-test:
	@scripts/setup build test
	@if sm=$$(scripts/cuda_driver.py); then LL2PTX_GPU=$$sm $(TEST) --test suite -- --skip lit/ --skip stress/; \
	else echo "gpu-test: skipped, as there is no GPU"; fi

bench: wheel
	@scripts/setup test bench nvcc
	scripts/install-front-ends target/wheels/*.whl
	$(CUDA) scripts/bench.py $(LL2PTX) docs/performance.svg

gpu-bench: build
	@scripts/setup test nvcc
	$(CUDA) scripts/gpu_bench.py $(LL2PTX)

hot-functions: build
	@scripts/setup test profile
	$(CUDA) scripts/hot_functions.py $(LL2PTX) src/llvm/hot-functions.txt

# `make integration ONLY=triton` tries one front end.
integration: wheel
	@scripts/setup test
	tests/integration/run $(LL2PTX) target/wheels/*.whl $(ONLY)

# `make conformance ONLY=triton` runs one part.
conformance: wheel
	tests/conformance/run target/wheels/*.whl $(ONLY)

dist: build
	scripts/dist $(LL2PTX)

wheel: build
	@scripts/setup wheel
	scripts/wheel target/release target/wheels

lint:
	@scripts/setup build lint
	cargo fmt --all --check
	cargo clippy --all-targets -- -D warnings
	git grep -lz --untracked '^#!.*bash' -- .ci scripts testdata/driver testdata/libnvvm tests | xargs -0 shellcheck
	.tools/linters/bin/ruff check
	.tools/linters/bin/ruff format --check
	$(LINTERS) python3 -m mypy --strict --cache-dir target/mypy --exclude adapters/python python scripts
