cmake_minimum_required(VERSION 3.16)
project(game C)

find_package(Phalanx 0.1 REQUIRED)

add_executable(skirmish skirmish.c)
target_link_libraries(skirmish Phalanx::shared)

add_executable(coins coins.c coins_main.c)
target_link_libraries(coins Phalanx::static)
