FROM python:3.11-slim
# To keep the image small, name an index that has torch's CPU build.
ARG TORCH_INDEX=
WORKDIR /opt/pathlens
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY src src
RUN pip install --no-cache-dir --upgrade pip
RUN if [ -n "$TORCH_INDEX" ]; then pip install --no-cache-dir --constraint constraints.txt --index-url "$TORCH_INDEX" torch; fi
RUN pip install --no-cache-dir --constraint constraints.txt .
RUN useradd --create-home pathlens && install -d -o pathlens /workspace
USER pathlens
ENV PATHLENS_HOME=/workspace
ENTRYPOINT ["pathlens"]
CMD ["serve", "--host", "0.0.0.0"]
