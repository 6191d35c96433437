#include "compute/io/readers/matrix_choice.h"

#include "compute/io/text/number_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace spamm {
namespace {

/// The matrices that an array of three dimensions holds.
struct Stack {
    Index count = 0;
    std::vector<Index> sides;
};

std::optional<Stack> stackOf(const NamedArray& array)
{
    if (!array.shape || array.shape->size() != 3 || std::ranges::min(*array.shape) < 1) {
        return std::nullopt;
    }
    const std::vector<Index>& shape = *array.shape;
    return stackAxisOf(shape, array.stacking) == 0 ? Stack{shape[0], {shape[1], shape[2]}}
                                                   : Stack{shape[2], {shape[0], shape[1]}};
}

std::string subscriptIn(const NamedArray& stack, Index index)
{
    return subscriptOf(stack.shape.value_or(std::vector<Index>()), index, stack.stacking);
}

/// A matrix stands above what may be one but cannot be read, that above a single row or column, that above a single
/// number, and that above what is not flat.
int standingOf(const NamedArray& array)
{
    if (!array.shape) {
        return array.isReadable ? 4 : 3;
    }
    const std::optional<Stack> stack = stackOf(array);
    const std::vector<Index>& shape = stack ? stack->sides : *array.shape;
    if (shape.size() != 2 || shape[0] == 0 || shape[1] == 0) {
        return 0;
    }
    const auto longSides = std::ranges::count_if(shape, [](Index side) { return side > 1; });
    return 1 << longSides;
}

/// What follows the array's name in the choice; none if that names another. A file in an archive may have names of its
/// own, which follow after another colon.
std::optional<std::string_view> restAfterName(const NamedArray& array, std::string_view choice)
{
    choice.remove_prefix(choice.starts_with('/') && !array.name.starts_with('/') ? 1 : 0);
    if (!choice.starts_with(array.name)) {
        return std::nullopt;
    }
    const std::string_view rest = choice.substr(array.name.size());
    const bool fits = rest.empty() || rest.starts_with('[') || (!array.shape && rest.starts_with(':'));
    return fits ? std::optional(rest) : std::nullopt;
}

/// A subscript alone asks for the only array.
bool hasName(const Input& input)
{
    return !input.choice().empty() && !input.choice().starts_with('[');
}

/// A stack of one matrix needs none from the user.
std::string subscriptFor(const Input& input, const NamedArray& array)
{
    const std::string_view rest = restAfterName(array, input.choice()).value_or(input.choice());
    if (rest.starts_with('[')) {
        return std::string(rest);
    }
    const std::optional<Stack> stack = stackOf(array);
    return stack && stack->count == 1 ? subscriptIn(array, 0) : "";
}

std::string sourceOf(const Input& input, const NamedArray& array, std::string_view subscript)
{
    const std::string name = array.name + std::string(subscript);
    return name.empty() ? input.name() : input.name() + ':' + name;
}

std::string labelOf(const NamedArray& array)
{
    if (const std::optional<Stack> stack = stackOf(array)) {
        const std::string last = stack->count > 1 ? " to " + array.name + subscriptIn(array, stack->count - 1) : "";
        return fmt::format("{}{}{} ({})", array.name, subscriptIn(array, 0), last, fmt::join(stack->sides, "×"));
    }
    const bool hasSize = array.shape && !array.shape->empty();
    return hasSize ? fmt::format("{} ({})", array.name, fmt::join(*array.shape, "×")) : array.name;
}

std::string listOf(std::span<const NamedArray> arrays)
{
    constexpr std::size_t mostShown = 40;
    std::string list;
    for (const NamedArray& array : arrays.first(std::min(arrays.size(), mostShown))) {
        list += (list.empty() ? "" : ", ") + labelOf(array);
    }
    return arrays.size() > mostShown ? fmt::format("{} and {} more", list, arrays.size() - mostShown) : list;
}

std::vector<MatrixChoice> choicesAmong(const Input& input, std::span<const NamedArray> arrays)
{
    constexpr Index mostSlicesOffered = 1000;
    std::vector<MatrixChoice> choices;
    for (const NamedArray& array : arrays) {
        const std::optional<Stack> stack = stackOf(array);
        if (!stack) {
            choices.push_back({sourceOf(input, array, ""), labelOf(array)});
            continue;
        }
        for (Index index = 0; index < std::min(stack->count, mostSlicesOffered); ++index) {
            const std::string subscript = subscriptIn(array, index);
            choices.push_back({sourceOf(input, array, subscript),
                               fmt::format("{}{} ({})", array.name, subscript, fmt::join(stack->sides, "×"))});
        }
    }
    return choices;
}

/// The longest name wins, since a name may have brackets of its own.
const NamedArray* arrayNamed(std::span<const NamedArray> arrays, std::string_view choice)
{
    const NamedArray* named = nullptr;
    for (const NamedArray& array : arrays) {
        if (restAfterName(array, choice) && (named == nullptr || array.name.size() > named->name.size())) {
            named = &array;
        }
    }
    return named;
}

} // namespace

OpenedSource readChosen(const Input& input, std::span<const NamedArray> arrays, const ArrayReader& read)
{
    if (arrays.empty()) {
        input.fail("the file holds no matrix");
    }
    const NamedArray* chosen = &*std::ranges::max_element(arrays, {}, standingOf);
    const int standing = standingOf(*chosen);
    std::vector<NamedArray> candidates;
    std::ranges::copy_if(arrays, std::back_inserter(candidates),
                         [&](const NamedArray& array) { return standingOf(array) == standing; });
    std::vector<MatrixChoice> choices = choicesAmong(input, candidates);
    const auto askToChoose = [&](std::string_view holder, std::span<const NamedArray> among) {
        return ChoiceNeeded(input.message(fmt::format("{} holds several matrices: {}; choose one, as in {}", holder,
                                                      listOf(among), choicesAmong(input, among).front().source)),
                            choices);
    };
    if (const NamedArray* named = input.choice().empty() ? nullptr : arrayNamed(arrays, input.choice())) {
        chosen = named;
    } else if (hasName(input)) {
        throw ChoiceNeeded(input.message(fmt::format("nothing in the file is named {}; it holds {}",
                                                     excerpt(input.choice()), listOf(candidates))),
                           choices);
    } else if (candidates.size() > 1 && standing == 0) {
        input.fail(fmt::format("the file holds no matrix, which has two dimensions, but only {}", listOf(candidates)));
    } else if (candidates.size() > 1) {
        throw askToChoose("the file", candidates);
    }
    const std::string subscript = subscriptFor(input, *chosen);
    if (subscript.empty() && stackOf(*chosen)) {
        throw askToChoose("an array of three dimensions", {chosen, 1});
    }

    OpenedSource opened = read(chosen - arrays.data(), sourceOf(input, *chosen, subscript), subscript);
    if (input.choice().empty() && arrays.size() > 1) {
        const auto unreadable = std::ranges::find(arrays, false, &NamedArray::isReadable);
        opened.notes.push_back(input.message(fmt::format(
            "{} was read, which is its only matrix{}", chosen->name,
            unreadable == arrays.end() ? "" : ", unless " + unreadable->name + " is one: that cannot be read")));
    }
    if (choices.size() > 1) {
        opened.choices = std::move(choices);
    }
    return opened;
}

void OnePassChoice::offer(NamedArray array, const Read& read)
{
    const std::string given = array.name;
    for (Index number = 2; std::ranges::count(m_arrays, array.name, &NamedArray::name) > 0; ++number) {
        array.name = fmt::format("{}-{}", given, number);
    }
    const NamedArray& offered = m_arrays.emplace_back(std::move(array));
    const NamedArray* named = m_input.choice().empty() ? nullptr : arrayNamed(m_arrays, m_input.choice());
    if (named ? named == &offered : !hasName(m_input) && standingOf(offered) > m_bestStanding) {
        m_bestStanding = standingOf(offered);
        m_failure = nullptr;
        try {
            const std::string subscript = subscriptFor(m_input, offered);
            m_read = read(sourceOf(m_input, offered, subscript), subscript);
        } catch (const InputError&) {
            m_failure = std::current_exception();
        }
    }
}

OpenedSource OnePassChoice::result()
{
    return readChosen(m_input, m_arrays, [this](std::size_t, const std::string&, std::string_view) {
        if (m_failure) {
            std::rethrow_exception(m_failure);
        }
        return std::move(m_read);
    });
}

} // namespace spamm
