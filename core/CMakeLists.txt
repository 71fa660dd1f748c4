crosspass_layer(core
  SOURCES backend.cpp barrier_tracker.cpp candidates.cpp compilation.cpp device.cpp files.cpp image.cpp parallel.cpp
          pipeline.cpp plan.cpp plan_check.cpp settings.cpp source.cpp text.cpp workload.cpp
  LINKS fmt::fmt Threads::Threads)
target_include_directories(crosspass_core PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(crosspass_core PUBLIC CROSSPASS_VERSION="${PROJECT_VERSION}")
