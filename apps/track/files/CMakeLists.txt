weft_application_part(weft_track_files
  csv_reader.cpp matching.cpp picture.cpp read_detector.cpp read_event.cpp text_file.cpp writers.cpp)
target_link_libraries(weft_track_files PUBLIC weft_text PRIVATE fmt::fmt ZLIB::ZLIB)
weft_compile_as_one(weft_track_files)
target_compile_options(weft_track_files PRIVATE $<$<CONFIG:Release>:-O2>)
