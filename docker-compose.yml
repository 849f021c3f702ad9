# Neo4j's official image beside pathlens's API. Set NEO4J_PASSWORD and PATHLENS_TOKEN first: neither has a default.
services:
  neo4j:
    image: neo4j:5.26-community
    # The image's own NEO4J_AUTH refuses a password that holds a slash.
    command: [sh, -c, 'neo4j-admin dbms set-initial-password -- "$$INITIAL_PASSWORD" && exec neo4j console']
    environment:
      INITIAL_PASSWORD: ${NEO4J_PASSWORD:?set NEO4J_PASSWORD to at least 8 characters}
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_server_memory_pagecache_size: 512m
      NEO4J_server_bolt_advertised__address: 127.0.0.1:7687
      NEO4J_db_relationship__grouping__threshold: "4"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_internal_dbms_cypher__ip__blocklist: 0.0.0.0/0,::/0
      # Browser calls analytics services even with telemetry off: the policy stops it.
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self'; script-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline';
        font-src 'self' data:; worker-src 'self' blob:; connect-src 'self' ws://127.0.0.1:7687;
        object-src 'none'; frame-ancestors 'none'
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - graph:/data
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:7474"]
      interval: 5s
      retries: 30
  pathlens:
    build: .
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?set NEO4J_PASSWORD to at least 8 characters}
      PATHLENS_TOKEN: ${PATHLENS_TOKEN:?set PATHLENS_TOKEN to at least 16 characters}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - workspace:/workspace
    depends_on:
      neo4j:
        condition: service_healthy
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/')"]
      interval: 10s
      retries: 10
volumes:
  graph:
  workspace:
