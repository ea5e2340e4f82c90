# Build it from the repository's root: docker build -f deploy/Dockerfile -t phalanx .
FROM rust:1.94-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked -p phalanx

FROM debian:bookworm-slim
COPY --from=build /source/target/release/phalanx /usr/local/bin/phalanx
USER 65534:65534
EXPOSE 7300/udp
ENTRYPOINT ["phalanx"]
