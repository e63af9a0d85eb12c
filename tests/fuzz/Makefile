# The parsers and what they call, instrumented by Clang. scripts/fuzz runs this from the root.
sources := tests/fuzz/fuzzer.cpp tests/fuzz/parsers.cpp core/slab.cpp imaging/inversion/geometry_table.cpp \
  $(filter-out %/vtk.cpp, $(wildcard storage/formats/*.cpp)) $(wildcard scene/gprmax*.cpp scene/job_*.cpp) \
  $(addprefix scene/, lattice.cpp number_table.cpp substance.cpp text.cpp validate.cpp wavelet_table.cpp) \
  $(addprefix propagators/, absorber.cpp interpolation.cpp solver/survey.cpp)
objects := $(sources:%.cpp=build-fuzz/%.o)
sanitizers := -fsanitize=fuzzer,address,undefined,float-cast-overflow -fno-sanitize-recover=all

build-fuzz/fuzzer: $(objects)
	clang++ $(sanitizers) $^ $(shell pkg-config --libs hdf5 fmt) -lsegyio -o $@

build-fuzz/%.o: %.cpp
	mkdir -p $(@D)
	clang++ -std=c++20 -O1 -gline-tables-only $(sanitizers) -D_GLIBCXX_ASSERTIONS -DUNDERTOW_VERSION='"fuzzed"' \
	  -I. $(shell pkg-config --cflags hdf5) -MMD -MP -c $< -o $@

-include $(objects:.o=.d)
