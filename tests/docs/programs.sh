# The programs that the docs may call. PATH is empty, so any other fails the test.
set -eo pipefail
readonly PROGRAMS=$PATH
PATH=
real() { PATH=$PROGRAMS command "$@"; }
trap 'kill $(jobs -p) 2>/dev/null || true' EXIT

# These run, with options added that lead to the fakes and keep a model tiny.
edu-corpus() {
  case $1 in
    build) build edu-corpus "$@" ;;
    crawl) real edu-corpus "$@" $FAKE_SERVICES ;;
    train) train edu-corpus "$@" ;;
    serve)
      PATH=$PROGRAMS "$PYTHON" -m pipelines.cli "$@" --port "$PORT" &
      until curl "127.0.0.1:$PORT" >/dev/null 2>&1; do kill -0 $! && real sleep 0.2 || exit; done ;;
    *) real edu-corpus "$@" ;;
  esac
}
build() {
  [[ $* != *DataflowRunner* ]] || set -- "$@" $FAKE_DATAFLOW
  # With no cluster and no image, the options are checked and the job is planned.
  [[ $* != *spark://* && $* != *--sdk_container_image* ]] || set -- "$@" --dry_run
  real "$@" $FAKE_SERVICES
}
train() {
  # Only these models have to be able to translate.
  [[ $* = *"--output model" || $* = *"--output toy" ]] || set -- "$@" --set steps=2
  real "$@" --config "$ROOT/dags/example/train.toml" --set device=cpu
}
python() {
  case $2 in
    pipelines.edu_corpus) build python "$@" ;;
    # A benchmark needs a public data set and takes minutes, so it ends once its parser is content.
    benchmarks.*) real python -m tests.docs.parse_only "${@:2}" ;;
    *) return 127 ;;
  esac
}
spark-submit() { build spark-submit "$@"; }
torchrun() { train torchrun "$@"; }
curl() { real curl --fail --silent --show-error "$@"; }
mktemp() { real mktemp "$@"; }

# These install or need an account. What they name in the checkout must be there.
pip() { [[ $# = 2 && $1 = install && $2 =~ ^\.\[(.*)\]$ ]] && has_lines setup.cfg '^%s =$' ${BASH_REMATCH[1]//,/ }; }
docker() { has_lines Dockerfile '^ARG %s' $(real grep -oP -- '--build-arg \K\w+' <<<"$*"); }
gcloud() { [[ $* = "auth application-default login" ]]; }
scripts/example() { real bash -n "$ROOT/$FUNCNAME"; }
scripts/test() { real bash -n "$ROOT/$FUNCNAME"; }
scripts/airflow() { real bash -n "$ROOT/$FUNCNAME"; }
has_lines() { for name in "${@:3}"; do real grep -q "$(printf "$2" "$name")" "$ROOT/$1" || return; done; }
