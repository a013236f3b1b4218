FROM python:3.11-slim-trixie

WORKDIR /src
COPY requirements.txt .
RUN pip install --no-cache-dir --no-deps --requirement requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . \
    && useradd --create-home phraselab \
    && install --directory --owner phraselab --mode 700 /data

USER phraselab
WORKDIR /data
ENV PHRASELAB_HOME=/data NUMBA_CACHE_DIR=/data/run/numba
EXPOSE 8000
CMD ["phraselab", "serve", "--host", "0.0.0.0"]
