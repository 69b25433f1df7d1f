// The i-atoms' rows of the LJ table, laid out for the CPU's row kernel. It is included once for each instruction set.
#if defined(OCTOMD_STAGED_TABLE) == defined(HWY_TARGET_TOGGLE)
#ifdef OCTOMD_STAGED_TABLE
#undef OCTOMD_STAGED_TABLE
#else
#define OCTOMD_STAGED_TABLE
#endif

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "domain/packs.h"

HWY_BEFORE_NAMESPACE();
namespace octomd::HWY_NAMESPACE {

constexpr int i_pairs = cluster_size / 2;
constexpr hn::RebindToUnsigned<FloatTag> words;

/// The LJ coefficients of a pair of i-atoms with a vector of j-atoms.
struct Coefficients {
  Pack six_c6, twelve_c12;
};

/// For each LJ type, what it has with each i-atom, in Float4 that lanes can gather whole. AVX-512 can pick from two
/// vectors at once, so it keeps a short table by i-atom instead. `rows` has the j-atoms' types, shifted by row_shift.
class StagedTable {
 public:
  static constexpr int row_shift = 6;
  static_assert(i_pairs * sizeof(Float4) == 1 << row_shift);

  /// `mesh_c6` may be null. With a `far_repulsion` it also stages the strengths of far entries.
  StagedTable(const Float2* lj, const float* mesh_c6, int types, std::optional<double> far_repulsion)
      : whole_lj_(lj), whole_mesh_(mesh_c6), types_(types), far_repulsion_(far_repulsion) {
    thread_local std::vector<Float4> storage;
    const std::size_t size = std::size_t{i_pairs} * types;
    storage.resize(3 * size);
    lj_ = storage.data();
    mesh_ = lj_ + size;
    far_ = mesh_ + size;
    std::ranges::fill(staged_, -1);
  }

  void stage(int i, int type) {
    if (std::exchange(staged_[i], type) == type) return;
    for (int other = 0; other < types_; ++other) {
      const Float2 lj = whole_lj_[type * types_ + other];
      if (is_short()) {
        short_[i][0][other] = lj.x;
        short_[i][1][other] = lj.y;
      } else {
        reinterpret_cast<Float2*>(lj_)[other * cluster_size + i] = lj;
      }
      if (whole_mesh_ != nullptr)
        reinterpret_cast<Float2*>(mesh_)[other * cluster_size + i].x = whole_mesh_[type * types_ + other];
      if (!far_repulsion_) continue;
      float& strength = is_short() ? short_[i][2][other] : reinterpret_cast<float*>(far_)[other * 4 * i_pairs + i];
      strength = lj.x - *far_repulsion_ * lj.y;
    }
  }

  INLINE Coefficients lj(int pair, const std::uint32_t* rows) const {
    if (is_short()) return {pick(pair, 0, rows), pick(pair, 1, rows)};
    const Columns<FloatTag> c = look_up(lj_ + pair, rows);
    return {{c.x, c.z}, {c.y, c.w}};
  }

  INLINE Pack mesh_c6(int pair, const std::uint32_t* rows) const {
    const Columns<FloatTag> c = look_up(mesh_ + pair, rows);
    return {c.x, c.z};
  }

  /// For an even pair and the next.
  INLINE std::array<Pack, 2> far_strengths(int pair, const std::uint32_t* rows) const {
    if (is_short()) return {pick(pair, 2, rows), pick(pair + 1, 2, rows)};
    const Columns<FloatTag> c = look_up(far_ + pair / 2, rows);
    return {Pack{c.x, c.y}, Pack{c.z, c.w}};
  }

 private:
  bool is_short() const { return HWY_TARGET == HWY_AVX3 && types_ <= 2 * lanes; }

  INLINE Pack pick([[maybe_unused]] int pair, [[maybe_unused]] int part,
                   [[maybe_unused]] const std::uint32_t* rows) const {
#if HWY_TARGET == HWY_AVX3
    const auto types = hn::ShiftRight<row_shift>(hn::LoadU(words, rows));
    const auto of_atom = [&](int i) HWY_ATTR {
      const float* table = short_[i][part];
      return Floats{
          _mm512_permutex2var_ps(hn::Load(floats, table).raw, types.raw, hn::Load(floats, table + lanes).raw)};
    };
    return {of_atom(2 * pair), of_atom(2 * pair + 1)};
#else
    __builtin_unreachable();
#endif
  }

  static INLINE Columns<FloatTag> look_up(const Float4* table, const std::uint32_t* rows) {
    const auto* first = reinterpret_cast<const std::byte*>(table);
    return gather_columns(
        floats, [&](int lane) HWY_ATTR { return load_quad(reinterpret_cast<const Float4*>(first + rows[lane])); });
  }

  HWY_ALIGN float short_[cluster_size][3][2 * lanes] = {};
  const Float2* whole_lj_;
  const float* whole_mesh_;
  Float4 *lj_, *mesh_, *far_;
  int types_;
  std::optional<float> far_repulsion_;
  std::array<int, cluster_size> staged_;
};

}  // namespace octomd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
