#include "compute/io/text/number_text.h"
#include "compute/lab/arguments/option_values.h"
#include "compute/lab/arguments/options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace spamm {
namespace {

using Text = RequestOption::Text;

/// One member of ReadOptions as words. It is the option --name for both matrices, and name=value in --read-b.
struct ReadSetting {
    std::string name;
    std::string value; ///< Empty for a flag.
    std::string help;
    std::function<void(ReadOptions&, std::string_view)> set;
    std::function<Text(const ReadOptions&)> get; ///< None at the default.
};

template <typename T, typename Parse, typename Print>
ReadSetting setting(std::string name, std::string value, std::string help, T ReadOptions::* member, const Parse& parse,
                    const Print& print)
{
    return {std::move(name), std::move(value), std::move(help),
            [=](ReadOptions& read, std::string_view text) { read.*member = parse(text); },
            [=](const ReadOptions& read) {
                return read.*member == ReadOptions{}.*member ? Text() : Text(print(read.*member));
            }};
}

template <typename T>
ReadSetting choice(std::string name, std::string help, T ReadOptions::* member,
                   const std::vector<std::pair<std::string, T>>& named)
{
    using Named = std::pair<std::string, T>;
    std::string names;
    for (const Named& one : named) {
        names += (names.empty() ? "" : "|") + one.first;
    }
    const auto parse = [named, names](std::string_view text) {
        const auto found = std::ranges::find(named, text, &Named::first);
        if (found == named.end()) {
            throw InputError(
                fmt::format("expected one of {}, but found {}", fmt::join(partsOf(names, '|'), ", "), excerpt(text)));
        }
        return found->second;
    };
    const auto print = [named](const T& value) { return std::ranges::find(named, value, &Named::second)->first; };
    return setting(std::move(name), names, std::move(help), member, parse, print);
}

std::vector<ReadSetting> readSettings()
{
    using Format = ReadOptions::Format;
    using IndexBase = ReadOptions::IndexBase;
    const auto yesOrNo = [](ReadOptions::Presence given) {
        return given == ReadOptions::Presence::Present ? "yes" : "no";
    };
    return {setting("header", "auto|yes|no", "Text tables: whether a row of column names comes first",
                    &ReadOptions::header, presenceFrom, yesOrNo),
            setting("row-labels", "auto|yes|no", "Text tables: whether the first column names the rows",
                    &ReadOptions::rowLabels, presenceFrom, yesOrNo),
            setting(
                "skip-lines", "N", "Text tables: pass over the first N lines", &ReadOptions::skipLines,
                [](std::string_view text) { return wholeNumberFrom(text, 0); },
                [](Index lines) { return std::to_string(lines); }),
            setting("separator", "NAME", "Text tables: comma, semicolon, tab, space or bar", &ReadOptions::separator,
                    separatorFrom, [](std::optional<char> mark) { return separatorName(mark.value_or(',')); }),
            setting(
                "decimal-comma", "", "Text tables: a cell such as 1,204 means 1.204", &ReadOptions::decimalComma,
                [](std::string_view) { return true; }, [](bool) { return ""; }),
            choice("format", "Text: each line is a row of the matrix, or a triplet of row, column and value",
                   &ReadOptions::format,
                   {{"auto", Format::Detect}, {"table", Format::Table}, {"triplets", Format::Triplets}}),
            choice("index-base", "Triplets: the number of the first row (auto: 0 if an index is 0, or else 1)",
                   &ReadOptions::indexBase,
                   {{"auto", IndexBase::Detect}, {"0", IndexBase::Zero}, {"1", IndexBase::One}}),
            choice("symmetry", "Triplets: whether each stands for its mirror image too", &ReadOptions::symmetry,
                   {{"auto", std::nullopt},
                    {"general", Symmetry::General},
                    {"symmetric", Symmetry::Symmetric},
                    {"skew", Symmetry::Skew}})};
}

ReadOptions readOptionsFrom(std::string_view list)
{
    ReadOptions read;
    const std::vector<ReadSetting> settings = readSettings();
    for (const std::string_view item : partsOf(list, ',')) {
        if (item == "auto") {
            continue;
        }
        const std::string_view name = item.substr(0, item.find('='));
        const auto found = std::ranges::find(settings, name, &ReadSetting::name);
        if (found == settings.end() || found->value.empty() != (name == item)) {
            throw InputError(fmt::format("expected auto, or reading options as in format=triplets,decimal-comma, but "
                                         "found {}",
                                         excerpt(item)));
        }
        found->set(read, item.substr(std::min(item.size(), name.size() + 1)));
    }
    return read;
}

std::string listOf(const ReadOptions& read)
{
    std::vector<std::string> items;
    for (const ReadSetting& one : readSettings()) {
        if (const Text text = one.get(read)) {
            items.push_back(one.value.empty() ? one.name : one.name + '=' + *text);
        }
    }
    return items.empty() ? "auto" : fmt::format("{}", fmt::join(items, ","));
}

RequestOption secondMatrixOption()
{
    const auto set = [](Request& r, const std::string& text) {
        if (!r.problem.b) {
            throw InputError("there is no second matrix");
        }
        r.problem.b->read = readOptionsFrom(text);
    };
    const auto get = [](const Request& r) {
        const std::optional<SourceSetting>& b = r.problem.b;
        return b && b->isFile() && b->read != r.problem.a.read ? Text(listOf(b->read)) : Text();
    };
    return {
        "--read-b", "LIST",
        "Read the second matrix with these in place of the options above: auto, or as in format=triplets,index-base=0",
        set, get};
}

} // namespace

RequestOptions commonReadOptions()
{
    RequestOptions options;
    for (const ReadSetting& one : readSettings()) {
        const auto set = [set = one.set](Request& r, const std::string& text) {
            set(r.problem.a.read, text);
            if (r.problem.b) {
                set(r.problem.b->read, text);
            }
        };
        options.push_back({"--" + one.name, one.value, one.help, set,
                           [get = one.get](const Request& r) { return get(r.problem.a.read); }});
    }
    return options;
}

RequestOptions readOptions()
{
    return joined({commonReadOptions(), {secondMatrixOption()}});
}

} // namespace spamm
