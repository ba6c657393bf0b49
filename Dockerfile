# A worker image for Dataflow, with the libraries of the extras that a job needs. See docs/dataflow.md.
# Both versions must be those of the machine that submits the job.
ARG PYTHON_VERSION=3.11
ARG BEAM_VERSION=2.79.0

FROM apache/beam_python${PYTHON_VERSION}_sdk:${BEAM_VERSION} AS beam

FROM python:${PYTHON_VERSION}-slim
ARG BEAM_VERSION
ARG EXTRAS=gcp,s3,crawl,inference

COPY --from=beam /opt/apache/beam /opt/apache/beam
# Tesseract's models, for scanned and damaged PDFs. English comes with the program.
ARG OCR_LANGUAGES="asm ben guj hin kan mal mar nep ori pan san sin snd tam tel urd"
RUN apt-get update \
    && apt-get install --yes --no-install-recommends tesseract-ocr \
        $(for model in ${OCR_LANGUAGES}; do echo "tesseract-ocr-${model}"; done) \
    && rm -rf /var/lib/apt/lists/*
# Only this extra needs a compiler.
RUN case ",${EXTRAS}," in *,pdftotext,* | *,all,*) \
        apt-get update \
        && apt-get install --yes --no-install-recommends g++ libpoppler-cpp-dev pkg-config \
        && rm -rf /var/lib/apt/lists/* ;; \
    esac

COPY pyproject.toml setup.cfg README.md /src/
COPY edu_corpus /src/edu_corpus
COPY schemas /src/schemas
COPY transforms /src/transforms
COPY pipelines /src/pipelines
COPY training /src/training
RUN pip install --no-cache-dir "apache-beam[gcp]==${BEAM_VERSION}" "/src[${EXTRAS}]" && rm -rf /src

# Dataflow starts a process on each core, so a library must not start a thread on each as well.
ENV POLARS_MAX_THREADS=1 OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1

ENTRYPOINT ["/opt/apache/beam/boot"]
