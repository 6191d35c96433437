#pragma once

#include "compute/device/resident_source.h"
#include "compute/sources/complex_source.h"
#include "compute/sources/permuted_source.h"

// What C++, C, Fortran, Python and the command line call. All of it may be used from many threads at once.
namespace spamm::engine {

/// An order of the rows and columns of a square matrix, other than the one that its caller knows.
struct Order {
    explicit Order(Permutation givenIndices);

    Permutation permutation;
    std::vector<std::int32_t> placeOf; ///< The inverse.
};

/// Null for the given order.
using OrderPtr = std::shared_ptr<const Order>;

/// What every call takes and returns. It never changes, and copies share its entries. Those lie on a device, in an
/// order of their own, or still in the caller's array or file, from which each call loads what it needs.
class Matrix {
public:
    /// `type` is fp32 or fp64: the narrower one that holds the entries.
    explicit Matrix(SourcePtr entries, Precision type = Precision::Fp64, OrderPtr order = nullptr);

    Index rows() const { return m_entries->rows(); }
    Index cols() const { return m_entries->cols(); }
    const std::string& name() const { return m_entries->name(); }
    Precision type() const { return m_type; }

    /// In its own order.
    const SourcePtr& entries() const { return m_entries; }
    const OrderPtr& order() const { return m_order; }

    /// A complex matrix is never resident or kept, though its real form may be. Its order is that of the real form.
    bool isComplex() const { return asComplex(*m_entries) != nullptr; }

    /// A real matrix itself, or the real form of a complex one.
    Matrix workingForm() const;

    /// Also of a real matrix that is to meet a complex one.
    Matrix realForm(const Progress& progress) const;

    /// The complex matrix whose real form this is.
    Matrix ofRealForm() const;

    /// In the given order, as ComplexSource::pairs() has them. Throws InputError for a real matrix.
    Matrix pairs(const Progress& progress) const;

    /// Null unless its entries are tiles on a device.
    const ResidentSource* resident() const { return dynamic_cast<const ResidentSource*>(m_entries.get()); }

    /// Whether its caller keeps it on the device, and so wants the results there too.
    bool isKept() const { return m_isKept; }

    /// Each of these returns the matrix itself where that will do.
    Matrix inOrder(const OrderPtr& order, const Progress& progress) const;
    Matrix onDevice(const DevicePtr& device, TileSize tile, Precision precision, const Progress& progress) const;
    Matrix onHost(const Progress& progress) const;

    /// The same, but with a pattern it has only the places of that.
    Matrix onHost(const std::optional<Matrix>& pattern, const Progress& progress) const;

    /// On the device in its own type, for a caller to hold. Throws InputError unless it is within that type's range.
    Matrix kept(const DevicePtr& device, TileSize tile, const Progress& progress) const;

    /// For a resident matrix: lets its sparse copies leave out the smallest entries, up to this norm of them all.
    /// Returns a bound on the norm of those.
    double leaveOutUpTo(double norm);
    double smallestCopied() const { return m_smallestCopied; }

    /// Copies of a real matrix on the host, in the given order. The second has every place of the pattern, and is for a
    /// resident matrix.
    SparseGrid<double> nonzeros(const Progress& progress) const;
    SparseGrid<double> onPattern(const Matrix& pattern, const Progress& progress) const;

    /// Throws InputError unless it has this shape.
    void requirePattern(const Matrix& pattern) const;

    /// As DeviceMatrix::readInto() takes it.
    std::span<const std::int32_t> placeOf() const;

private:
    Matrix withEntries(SourcePtr entries) const;

    /// As a pattern: a real matrix on the host, in the given order, that stores its places.
    Matrix places(const Progress& progress) const;

    SourcePtr m_entries;
    Precision m_type;
    OrderPtr m_order;
    bool m_isKept = false;
    double m_smallestCopied = 0.0;
};

/// In which two square matrices of one size meet. One that has an order of its own was scattered in the given one.
inline const OrderPtr& sharedOrder(const Matrix& a, const Matrix& b)
{
    return a.order() ? a.order() : b.order();
}

} // namespace spamm::engine
