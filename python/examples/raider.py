"""A scripted bot. As a program it is the `phalanx` command with one more bot:

python raider.py tournament --scenario skirmish --bots raider,rush,idle
"""

import math

import phalanx


class Raider:
    """Mines gold, builds one barracks, and attacks with every four knights."""

    def act(self, view: phalanx.View, orders: phalanx.Orders) -> None:
        orders.sleep(10)
        idle = [unit for unit in view.own if not unit.busy]
        workers = [unit for unit in view.own if unit.type == "worker"]
        barracks = [unit for unit in view.own if unit.type == "barracks"]
        mines = [deposit for deposit in view.deposits if deposit.resource == "gold"]
        for worker in workers:
            if mines and not worker.busy:
                orders.gather(worker, min(mines, key=lambda mine: math.dist(mine.position, worker.position)))
        if workers and not barracks and all(worker.order != "build" for worker in workers):
            x, y = workers[0].position
            sites = [(x + dx, y + dy) for dx in (7, -7, 0) for dy in (7, -7, 0)]
            if sites := [site for site in sites if view.can_place("barracks", site)]:
                orders.build(workers[0], "barracks", sites[0])
        if barracks and barracks[0].finished and view.can_afford("knight"):
            orders.train(barracks, "knight")
        if len(knights := [unit for unit in idle if unit.type == "knight"]) >= 4:
            orders.attack_move(knights, view.enemy_buildings[0] if view.enemy_buildings else view.enemy_starts[0])


if __name__ == "__main__":
    phalanx.main([Raider])
