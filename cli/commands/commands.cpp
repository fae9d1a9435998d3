#include "cli/commands/commands.hpp"

#include <unistd.h>

#include "cli/commands/printing.hpp"
#include "cli/commands/show_report.hpp"
#include "cli/formats/diff/wording.hpp"
#include "cli/recording/collect.hpp"
#include "common/settings/settings.hpp"
#include "events/native.hpp"

namespace perfregion {
namespace {

// Where `run` would have recorded.
std::string default_directory() {
    const std::string_view output = environment_value(variable::kOutput);
    return output.empty() ? kDefaultOutput : std::string(output);
}

int carry_out(const Reply& reply) {
    write_all(reply.status == 0 ? STDOUT_FILENO : STDERR_FILENO, reply.text);
    return reply.status;
}

int carry_out(const RunOptions& options) { return run_and_report(options); }

int carry_out(const ReportOptions& options) {
    std::vector<std::filesystem::path> directories(options.directories.begin(), options.directories.end());
    if (directories.empty()) directories.emplace_back(default_directory());
    for (const std::filesystem::path& directory : directories) collect_live_files(directory);
    (options.watches ? watch_report : show_report)(directories, options.style, STDOUT_FILENO);
    return 0;
}

int carry_out(const DiffOptions& options) {
    const diff::Result result = diff::compare(options, default_directory());
    Output out = output_to(STDOUT_FILENO, page_for(STDOUT_FILENO, options.shows_all));
    options.format.write(result, out);
    out.flush();
    diff::GateResult worst = diff::GateResult::passed;
    for (const diff::Judgement& judgement : result.judgements) {
        worst = std::max(worst, judgement.result);
        // A log should say why the status is not 0, even where the diff goes to a file.
        if (judgement.result != diff::GateResult::passed && isatty(STDOUT_FILENO) == 0)
            complain(diff::sentence_for(result.comparison, judgement));
    }
    return static_cast<int>(worst);
}

int carry_out(const ListOptions& options) {
    if (const Problem failure = failure_of_tables(); !failure.empty())
        throw std::runtime_error(failure.c_str());
    return write_all(STDOUT_FILENO, list_events(options)) == 0 ? 0 : kCommandFailed;
}

int carry_out(const DoctorOptions& /*options*/) {
    const Diagnosis diagnosis = diagnose();
    if (write_all(STDOUT_FILENO, diagnosis.text) != 0) return kCommandFailed;
    return diagnosis.has_problem ? 1 : 0;
}

int carry_out(const CalibrateOptions& options) {
    Output out = output_to(STDOUT_FILENO, page_for(STDOUT_FILENO));
    return calibrate_machine(options, out);
}

int carry_out(const FunctionsOptions& options) { return list_functions(options); }

}  // namespace

int execute(const Command& command) try {
    return std::visit([](const auto& options) { return carry_out(options); }, command);
} catch (const std::exception& error) {
    complain(error.what());
    return kCommandFailed;
}

}  // namespace perfregion
