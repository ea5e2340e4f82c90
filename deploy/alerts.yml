groups:
  - name: phalanx
    rules:
      - alert: HubDown
        expr: absent(up{role="hub"} == 1)
        for: 30s
        annotations:
          summary: No hub answers. Codes do not work, forwarded matches stand still, and no match can change its relay.
      - alert: RelayNotEnlisted
        expr: phalanx_relay_enlisted == 0 or up{role="relay"} == 0
        for: 1m
        annotations:
          summary: A relay is down or cannot reach the hub, so it gets no matches.
      - alert: FleetNearlyFull
        expr: phalanx_hub_relay_matches > 0.7 * phalanx_hub_relay_capacity
        for: 5m
        annotations:
          summary: Add relays, or the matches of one that stops may find no room.
      - alert: HubNearlyFull
        expr: phalanx_hub_clients > 0.8 * phalanx_hub_capacity or phalanx_hub_matches > 0.8 * phalanx_hub_capacity
        for: 5m
        annotations:
          summary: The hub is near its --capacity.
      - alert: HubRefusing
        expr: rate(phalanx_hub_refusals_total[5m]) > 1
        for: 5m
        annotations:
          summary: The hub refuses requests, for a limit or for lack of a relay.
      - alert: CodesBeingGuessed
        expr: rate(phalanx_hub_unknown_codes_total[5m]) > 50
        for: 10m
        annotations:
          summary: Many addresses are trying codes that do not exist.
      - alert: Desyncs
        expr: increase(phalanx_relay_desyncs_total[1h]) > 0
        annotations:
          summary: Matches have ended in a desync.
