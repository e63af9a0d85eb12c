// Each parser that we wrote, as a function of one string of bytes. libFuzzer explores them, and a test replays
// the inputs that are kept.
#pragma once

#include <filesystem>
#include <string_view>

namespace undertow::test {

/// Writes the input as files in the folder, and reads them. Where a format has several files, zero bytes part them.
/// Returns false if the parser refused it with an Error. Any other exception is a defect.
bool parse(std::string_view parser, std::string_view input, std::filesystem::path const& folder);

}  // namespace undertow::test
