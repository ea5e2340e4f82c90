# The job writes the addresses of the hub and the relays into `targets.yml`, since Debian's Prometheus cannot ask Nomad.
global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: phalanx
    file_sd_configs:
      - files: [targets.yml]
