add_executable(bench_kernel kernel.c $<TARGET_OBJECTS:culprit_kernels>)
target_link_libraries(bench_kernel PRIVATE m)

add_executable(bench_stream stream.c)
target_link_libraries(bench_stream PRIVATE culprit::culprit)
