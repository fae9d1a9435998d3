// The command line of `perfregion diff`. Only command_line.cpp includes this, as CLI11 is slow to compile.
#pragma once
#include <CLI/CLI.hpp>
#include <algorithm>
#include <iterator>
#include <stdexcept>

#include "cli/commands/diff.hpp"
#include "cli/commands/report_flags.hpp"
#include "cli/report/diff/gates.hpp"

namespace perfregion {

inline constexpr const char* kDiffExamples =
    R"(OLD and NEW are recordings or saved JSON reports. NEW is the last run by default, and OLD the one
before. The exit status is 1 if a gate fails, and 2 if one cannot be judged or on an error.

Examples:
  perfregion diff
  perfregion diff before after
  perfregion diff baseline.json --fail-above instructions=2%,calls=2% --fail-on-missing
  perfregion diff --regions scalar vectorized)";

class DiffFlags {
public:
    explicit DiffFlags(CLI::App& app) {
        CLI::App& command =
            *app.add_subcommand("diff", "Compare two runs, or two regions of one")->footer(kDiffExamples);
        const auto add = [&](const char* name, const char* type, const char* help,
                             void (DiffFlags::*set)(const std::string&)) {
            const auto set_each = [this, set](const std::vector<std::string>& values) {
                for (const std::string& value : values) (this->*set)(value);
                return true;
            };
            command.add_option(name, CLI::callback_t(set_each), help)->type_name(type)->take_all();
        };
        add("--format", "FORMAT", "table (default), markdown, json or html", &DiffFlags::set_format);
        add("--per", "UNIT", "op (default), call or total; a plain end is one operation",
            &DiffFlags::set_per);
        add("--fail-above", "EVENT=N%",
            "Exit 1 if EVENT grew by over N%, beyond noise; repeatable, or a list\nIt may also be calls, "
            "elapsed or a "
            "metric",
            &DiffFlags::add_gate);
        command.add_flag_callback(
            "--fail-on-missing", [this] { options_.gates.push_back(diff::Gate::on_missing()); },
            "Exit 1 if a region of OLD is not in NEW");
        add_metric_option(command, options_.metrics);
        command.add_flag_callback(
            "--flat", [this] { options_.is_flat = true; }, "Compare each name, summed over its paths");
        command.add_flag_callback(
            "--all", [this] { options_.shows_all = true; },
            "List every region, not only the ten that moved most");
        add("--filter", "GLOB", "Only the regions with such a name or path; repeatable, or a list",
            &DiffFlags::add_filter);
        command.add_flag_callback(
            "--regions", [this] { of_regions_ = true; }, "Compare region B with region A of one run");
    }
    DiffFlags(const DiffFlags&) = delete;
    DiffFlags& operator=(const DiffFlags&) = delete;

    DiffOptions with(std::vector<std::string> operands) {
        if (of_regions_) {
            if (operands.size() < 2 || operands.size() > 3 || !options_.filters.empty())
                throw CLI::ValidationError("--regions takes two regions, at most one run, and no --filter");
            options_.regions = {operands[0], operands[1]};
            operands.erase(operands.begin(), operands.begin() + 2);
        }
        if (operands.size() > 2) throw CLI::ValidationError("diff takes two runs, OLD and NEW");
        options_.sources = std::move(operands);
        return options_;
    }

private:
    void set_format(const std::string& name) {
        options_.format = diff::kFormats.at(
            choice_of_option("--format", name, "format", diff::kFormats, &diff::Format::name));
    }
    void set_per(const std::string& name) {
        options_.per = static_cast<diff::Per>(choice_of_option("--per", name, "unit", diff::kPerNames));
    }
    void add_gate(const std::string& text) try {
        std::ranges::move(diff::parse_gates(text), std::back_inserter(options_.gates));
    } catch (const std::invalid_argument& error) {
        throw CLI::ValidationError("--fail-above", error.what());
    }
    void add_filter(const std::string& glob) { options_.filters.push_back(glob); }

    DiffOptions options_;
    bool of_regions_ = false;
};

}  // namespace perfregion
