#include "compute/io/readers/matrix_choice.h"

#include "compute/io/number_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace spamm {
namespace {

/// A matrix stands above a single row or column, that above a single number, and that above what is not flat.
int standingOf(const NamedArray& array)
{
    if (!array.shape) {
        return 3;
    }
    const std::vector<Index>& shape = *array.shape;
    if (shape.size() != 2 || shape[0] == 0 || shape[1] == 0) {
        return 0;
    }
    return 1 + (shape[0] > 1 ? 1 : 0) + (shape[1] > 1 ? 1 : 0);
}

/// A file in an archive may have names of its own, which follow after another colon.
bool isNamed(const NamedArray& array, std::string_view choice)
{
    choice.remove_prefix(choice.starts_with('/') && !array.name.starts_with('/') ? 1 : 0);
    return choice == array.name || (!array.shape && choice.starts_with(array.name + ':'));
}

std::string sourceOf(const Input& input, const NamedArray& array)
{
    return input.name() + ':' + array.name;
}

MatrixChoice choiceOf(const Input& input, const NamedArray& array)
{
    const bool hasSize = array.shape && !array.shape->empty();
    return {sourceOf(input, array),
            hasSize ? fmt::format("{} ({})", array.name, fmt::join(*array.shape, "×")) : array.name};
}

std::string listOf(std::span<const MatrixChoice> choices)
{
    constexpr std::size_t mostShown = 40;
    std::string list;
    for (const MatrixChoice& choice : choices.first(std::min(choices.size(), mostShown))) {
        list += (list.empty() ? "" : ", ") + choice.label;
    }
    return choices.size() > mostShown ? fmt::format("{} and {} more", list, choices.size() - mostShown) : list;
}

} // namespace

OpenedSource readChosen(const Input& input, std::span<const NamedArray> arrays, const ArrayReader& read)
{
    if (arrays.empty()) {
        input.fail("the file holds no matrix");
    }
    auto chosen = std::ranges::max_element(arrays, {}, standingOf);
    const int standing = standingOf(*chosen);
    std::vector<MatrixChoice> choices;
    for (const NamedArray& array : arrays) {
        if (standingOf(array) == standing) {
            choices.push_back(choiceOf(input, array));
        }
    }
    if (!input.choice().empty()) {
        chosen = std::ranges::find_if(arrays, [&](const NamedArray& array) { return isNamed(array, input.choice()); });
        if (chosen == arrays.end()) {
            throw ChoiceNeeded(input.message(fmt::format("nothing in the file is named {}; it holds {}",
                                                         excerpt(input.choice()), listOf(choices))),
                               choices);
        }
    } else if (choices.size() > 1 && standing == 0) {
        input.fail(fmt::format("the file holds no matrix, which has two dimensions, but only {}", listOf(choices)));
    } else if (choices.size() > 1) {
        throw ChoiceNeeded(input.message(fmt::format("the file holds several matrices: {}; choose one, as in {}",
                                                     listOf(choices), choices.front().source)),
                           choices);
    }

    OpenedSource opened = read(chosen - arrays.begin(), sourceOf(input, *chosen));
    if (input.choice().empty() && arrays.size() > 1) {
        opened.notes.push_back(input.message(fmt::format("{} was read, which is its only matrix", chosen->name)));
    }
    if (choices.size() > 1) {
        opened.choices = std::move(choices);
    }
    return opened;
}

void OnePassChoice::offer(NamedArray array, const std::function<OpenedSource(const std::string&)>& read)
{
    const std::string given = array.name;
    for (Index number = 2; std::ranges::count(m_arrays, array.name, &NamedArray::name) > 0; ++number) {
        array.name = fmt::format("{}-{}", given, number);
    }
    if (m_input.choice().empty() ? standingOf(array) > m_bestStanding : isNamed(array, m_input.choice())) {
        m_bestStanding = standingOf(array);
        m_failure = nullptr;
        try {
            m_read = read(sourceOf(m_input, array));
        } catch (const InputError&) {
            m_failure = std::current_exception();
        }
    }
    m_arrays.push_back(std::move(array));
}

OpenedSource OnePassChoice::result()
{
    return readChosen(m_input, m_arrays, [this](std::size_t, const std::string&) {
        if (m_failure) {
            std::rethrow_exception(m_failure);
        }
        return std::move(m_read);
    });
}

} // namespace spamm
