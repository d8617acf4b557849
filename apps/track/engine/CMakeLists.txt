weft_application_part(weft_track_engine geometry.cpp neighbours.cpp pass.cpp)
weft_target_sources(weft_track_engine PRIVATE ambiguity.cpp bins.cpp finder.cpp fit.cpp follower.cpp seeding.cpp)
