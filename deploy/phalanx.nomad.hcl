# A hub, its fleet of relays, and a Prometheus. Run it from this folder, as docs/fleet.md says.

variable "binary" {
  description = "The path of `phalanx`, or of your game's binary, on every node."
  default     = "/usr/local/bin/phalanx"
}

variable "folder" {
  description = "A folder on every node with `fleet.key` and the hub's line in `phalanx.hub`. On the hub's node it has `hub.key` too."
  default     = "/etc/phalanx"
}

variable "hub_node" {
  description = "The name of the node that the hub's line points to."
  type        = string
}

variable "relays" {
  description = "Each takes one core. Keep one more than the matches need, for those of a relay that stops."
  default     = 3
}

variable "release" {
  description = "Change it to roll the relays over."
  default     = "1"
}

job "phalanx" {
  update {
    max_parallel     = 1
    min_healthy_time = "3s"
    auto_revert      = true
  }

  group "hub" {
    constraint {
      attribute = "${node.unique.name}"
      value     = var.hub_node
    }

    network {
      port "game" {
        static = 7300
      }
      port "metrics" {}
    }

    service {
      provider = "nomad"
      name     = "phalanx-hub"
      port     = "metrics"

      check {
        type     = "http"
        path     = "/health"
        interval = "2s"
        timeout  = "2s"
      }
    }

    task "hub" {
      driver = "raw_exec"

      config {
        command = var.binary
        args = [
          "hub",
          "--listen", "${NOMAD_ADDR_game}",
          "--metrics", "${NOMAD_ADDR_metrics}",
          "--hub-file", "${var.folder}/phalanx.hub",
          "--key-file", "${var.folder}/hub.key",
          "--fleet-key", "${var.folder}/fleet.key",
        ]
      }

      resources {
        memory = 1024
      }
    }
  }

  group "relay" {
    count = var.relays

    network {
      port "game" {}
      port "metrics" {}
    }

    service {
      provider = "nomad"
      name     = "phalanx-relay"
      port     = "metrics"

      check {
        type     = "http"
        path     = "/health"
        interval = "2s"
        timeout  = "2s"
      }
    }

    # On a new cluster, a relay can start before the hub has written its line.
    restart {
      attempts = 10
      delay    = "2s"
    }

    task "relay" {
      driver       = "raw_exec"
      kill_signal  = "SIGTERM"
      kill_timeout = "30s"

      env {
        RELEASE = var.release
      }

      config {
        command = var.binary
        args = [
          "relay",
          "--hub", "${var.folder}/phalanx.hub",
          "--fleet-key", "${var.folder}/fleet.key",
          "--listen", "${NOMAD_ADDR_game}",
          "--metrics", "${NOMAD_ADDR_metrics}",
          "--region", "${node.datacenter}",
        ]
      }

      resources {
        memory = 1024
      }
    }
  }

  group "prometheus" {
    task "prometheus" {
      driver = "raw_exec"

      config {
        command = "prometheus"
        args = [
          "--config.file", "local/prometheus.yml",
          "--storage.tsdb.path", "${NOMAD_ALLOC_DIR}/data",
          "--web.listen-address", "127.0.0.1:9090",
        ]
      }

      template {
        destination = "local/prometheus.yml"
        data        = file("prometheus.yml")
      }

      template {
        destination = "local/alerts.yml"
        data        = file("alerts.yml")
      }

      template {
        destination = "local/targets.yml"
        change_mode = "noop"
        data        = <<-TARGETS
          - labels: { role: hub }
            targets: [{{ range nomadService "phalanx-hub" }}"{{ .Address }}:{{ .Port }}",{{ end }}]
          - labels: { role: relay }
            targets: [{{ range nomadService "phalanx-relay" }}"{{ .Address }}:{{ .Port }}",{{ end }}]
        TARGETS
      }

      resources {
        memory = 1024
      }
    }
  }
}
