#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <new>
#include <type_traits>

#include "apps/cli/command.hpp"
#include "core/error.hpp"
#include "storage/formats/files.hpp"
#include "storage/formats/words.hpp"

namespace undertow::cli {
namespace {

std::string given_arguments;

template <class T>
CLI::Option* add_option(CLI::App& app, Option const& option, T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    return app.add_flag(option.names, value, option.help);
  } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
    auto const assign = [&value](std::string const& text) { value = text; };
    return app.add_option_function<std::string>(option.names, assign, option.help)->type_name("FILE");
  } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    return app.add_option(option.names, value, option.help)->capture_default_str();
  } else if constexpr (requires { value.has_value(); }) {
    auto const assign = [&value](typename T::value_type const& number) { value = number; };
    return app.add_option_function<typename T::value_type>(option.names, assign, option.help);
  } else {
    return app.add_option(option.names, value, option.help)->delimiter(',')->allow_extra_args(false);
  }
}

void add_command(CLI::App& app, Command const& command) {
  CLI::App* const parser = app.add_subcommand(command.name, command.summary);
  for (Option const& option : command.options) {
    CLI::Option* const added =
        std::visit([&](auto* value) { return add_option(*parser, option, *value); }, option.target);
    added->required(option.required || !option.names.starts_with('-'));
    if (!option.choices.empty()) added->check(CLI::IsMember(option.choices));
  }
  parser->callback(command.run);
}

/// Ctrl-C, or a scheduler's request to end, leaves no half-written file. A limit on files' sizes is an error like any.
void handle_signals() {
  std::signal(SIGXFSZ, SIG_IGN);
  auto const end_tidily = [](int signal) {
    PendingFile::remove_all();
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  };
  for (int const signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, end_tidily) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

int run(int argc, char** argv) {
  handle_signals();
  for (int n = 1; n < argc; ++n) given_arguments.append(n > 1 ? " " : "").append(argv[n]);
  CLI::App app("Simulation and inversion of ground-penetrating radar", "undertow");
  app.set_version_flag("--version", "undertow " UNDERTOW_VERSION);
  app.require_subcommand(0, 1);
  for (Command const& command : all_commands()) add_command(app, command);
  constexpr int misuse = 2;
  try {
    app.parse(argc, argv);
  } catch (CLI::ParseError const& error) {
    return app.exit(error) == 0 ? 0 : misuse;
  }
  require(std::fflush(stdout) == 0 && std::ferror(stdout) == 0, "the standard output cannot be written");
  if (!app.get_subcommands().empty()) return 0;
  std::cerr << app.help();
  return misuse;
}

}  // namespace

std::string const& command_line() { return given_arguments; }

void warn(std::string const& message) { std::cerr << "warning: " << printable(message) << '\n'; }

std::string explain(std::exception const& error) {
  return dynamic_cast<std::bad_alloc const*>(&error) != nullptr ? "out of memory" : printable(error.what());
}

}  // namespace undertow::cli

int main(int argc, char** argv) {
  try {
    return undertow::cli::run(argc, argv);
  } catch (std::exception const& error) {
    std::cerr << "error: " << undertow::cli::explain(error) << '\n';
  }
  return 1;
}
