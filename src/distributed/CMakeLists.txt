add_library(weft_distributed STATIC
  array.cpp combine.cpp communicator.cpp gather.cpp halo.cpp halo_agreement.cpp halo_boxes.cpp halo_layout.cpp
  halo_plan.cpp job.cpp message_buffer.cpp messages.cpp node.cpp npy.cpp rank_grid.cpp records.cpp split.cpp
  backend/gpu_aware.cpp)
add_library(weft::distributed ALIAS weft_distributed)
set_target_properties(weft_distributed PROPERTIES EXPORT_NAME distributed POSITION_INDEPENDENT_CODE ON)
weft_target_sources(weft_distributed PRIVATE kernels.cpp)
target_link_libraries(weft_distributed PUBLIC weft::weft weft::mpi)
weft_strict_warnings(weft_distributed)
