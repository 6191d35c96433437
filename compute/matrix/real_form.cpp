#include "compute/matrix/real_form.h"

#include "compute/matrix/multiply.h"

#include <fmt/format.h>

#include <numbers>

namespace spamm::engine {
namespace {

/// With the two rows of each complex one side by side. Each block of 2×2 then lies in one tile, so the product is a
/// real form too, and its error is that of the complex matrix.
OrderPtr withRowsPaired(const Order& order)
{
    Permutation paired;
    for (const Index row : order.permutation) {
        const Index first = row - row % 2;
        if (order.placeOf[row] == std::min(order.placeOf[first], order.placeOf[first + 1])) {
            paired.insert(paired.end(), {first, first + 1});
        }
    }
    return std::make_shared<const Order>(std::move(paired));
}

void makeComplex(Field& field)
{
    const auto isAmong = [&](std::initializer_list<std::string_view> keys) {
        return std::ranges::find(keys, field.key) != keys.end();
    };
    if (isAmong({"m", "k", "n"})) {
        std::get<Index>(field.value) /= 2;
    } else if (isAmong({"max_error", "error_bound", "error_frobenius", "norm_exact", "norm_approx", "drop_error"})) {
        auto& norm = std::get<std::optional<double>>(field.value);
        norm = norm ? std::optional(*norm / std::numbers::sqrt2) : norm;
    } else if (isAmong({"error_max", "error_sum", "error_mean"})) {
        // The magnitudes of complex differences do not follow from those of their parts.
        field = {field.key, "", std::nullopt};
    }
}

} // namespace

Answer explainingRealForm(const std::function<Answer()>& call)
{
    const auto explained = [](std::string_view text) {
        return fmt::format("{}. This speaks of the real form of the complex input, which has each row and orbital "
                           "twice, has √2 times the norm, and is symmetric if that is Hermitian",
                           text);
    };
    try {
        Answer answer = call();
        std::ranges::transform(answer.report.warnings, answer.report.warnings.begin(), explained);
        return answer;
    } catch (const ScatteredInput&) {
        throw;
    } catch (const InputError& refusal) {
        throw InputError(explained(refusal.what()));
    }
}

Answer complexProduct(const Matrix& a, const Matrix& b, const Settings& settings, const Progress& progress)
{
    validate(settings.cut);
    if (a.cols() != b.rows()) {
        throw InputError(fmt::format("{} is {}×{} and {} is {}×{}, but B needs {} rows", a.name(), a.rows(), a.cols(),
                                     b.name(), b.rows(), b.cols(), a.cols()));
    }
    const bool isOne = b.entries() == a.entries();
    Matrix left = a.realForm(progress);
    Matrix right = isOne ? left : b.realForm(progress);
    Settings ofForm = settings;
    ofForm.cut.value *= settings.cut.kind == Cut::Kind::MaxError ? std::numbers::sqrt2 : 1.0;
    ofForm.reorder = false;
    if (const OrderPtr found = inWorkingOrder(left, right, settings, Work::Product, progress).first.order()) {
        left = left.inOrder(withRowsPaired(*found), progress);
        right = isOne ? left : right;
        ofForm.reorder.reset();
    }
    Answer answer = explainingRealForm([&] { return multiply(left, right, ofForm, progress); });
    answer.matrix = answer.matrix.ofRealForm();
    std::ranges::for_each(answer.report.fields, makeComplex);
    return answer;
}

} // namespace spamm::engine
