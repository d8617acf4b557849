# weft-track, which finds the tracks of charged particles in TrackML events.

foreach(part engine files score simulate cli)
  add_subdirectory(${part})
endforeach()
