#include "report/health_page.h"

#include <algorithm>
#include <array>
#include <boost/property_tree/detail/xml_parser_utils.hpp>
#include <cmath>
#include <string_view>

#include "base/text.h"
#include "report/energy_digest.h"
#include "report/page_assets.h"

namespace octomd {
namespace {

using Term = EnergyDigest::Term;

constexpr std::string_view total = "Total Energy", conserved = "Conserved En.";
constexpr auto drawn =
    std::to_array<std::string_view>({"Potential", total, "Temperature", "Pressure", "Density", conserved});

std::string escaped(const std::string& words) { return boost::property_tree::xml_parser::encode_char_entities(words); }

std::string number(double value) { return std::isfinite(value) ? text("{:.9g}", value) : "null"; }

std::string band(double lowest, double mean, double highest) {
  return text("[{},{},{}]", number(lowest), number(mean), number(highest));
}

class PageWriter {
 public:
  explicit PageWriter(const EnergyDigest& digest)
      : digest_(digest), counts_steps_(digest.times_are_steps && digest.find("Temperature") == nullptr) {}

  std::string extent() const {
    std::string line =
        text("{} frames, from {} {:.9g} to {:.9g}{}.", digest_.frame_count, counts_steps_ ? "step" : "time",
             digest_.first_time, digest_.last_time, counts_steps_ ? "" : " ps");
    if (digest_.frames_per_point > 1) {
      line += text(" Each point is the mean of {} frames, and the band is their range.", digest_.frames_per_point);
    }
    return line + " Drag across a plot to zoom, and double-click to go back.";
  }

  std::string plots() const {
    std::string html;
    for (const std::string_view name : drawn) {
      const Term* term = usable(name);
      if (term == nullptr || name == conserved) continue;
      const Trend& whole = term->whole;
      html += plot(term->name, *term, false,
                   counts_steps_ ? text("Lowest {:.7g} {}", whole.lowest(), term->unit)
                                 : text("Mean {:.7g} {}, standard deviation {:.3g}", whole.mean(), term->unit,
                                        whole.deviation()));
    }
    if (const Term* term = usable(conserved) != nullptr ? usable(conserved) : usable(total)) {
      html += plot("Drift", *term, true,
                   text("{} changes by {:.3g} {} per ps", term->name, term->whole.slope(), term->unit));
    }
    return html;
  }

  std::string table() const {
    std::string html = text("<tr><th>Term<th>Unit<th>Mean<th>Standard deviation<th>Lowest<th>Highest<th>Slope per {}\n",
                            counts_steps_ ? "step" : "ps");
    for (const Term& term : digest_.terms) {
      const Trend& whole = term.whole;
      html += text("<tr><td>{}<td>{}", escaped(term.name), escaped(term.unit));
      html += whole.count() == 0 ? "<td>not finite\n"
                                 : text("<td>{:.7g}<td>{:.4g}<td>{:.7g}<td>{:.7g}<td>{:.4g}\n", whole.mean(),
                                        whole.deviation(), whole.lowest(), whole.highest(), whole.slope());
    }
    return html;
  }

 private:
  const Term* usable(std::string_view name) const {
    const Term* term = digest_.find(name);
    return term != nullptr && term->whole.count() > 0 ? term : nullptr;
  }

  /// A drift is drawn from where its fit starts.
  std::string plot(const std::string& title, const Term& term, bool is_drift, const std::string& caption) const {
    const Trend& whole = term.whole;
    const auto fit = [&](double time) { return whole.mean() + whole.slope() * (time - whole.mean_time()); };
    const double zero = is_drift ? fit(digest_.first_time) : 0;
    std::string rows;
    for (const Trend& point : term.points) {
      if (point.count() == 0) continue;
      const double line = fit(point.mean_time()) - zero;
      rows += text("{}[{},{}{}]", rows.empty() ? "" : ",", number(point.mean_time()),
                   band(point.lowest() - zero, point.mean() - zero, point.highest() - zero),
                   is_drift ? ',' + band(line, line, line) : "");
    }
    return text(
        "<section><h2>{}</h2><p>{}</p><div class=\"plot\" data-axis=\"{}\" data-rows=\"[{}]\"></div></section>\n",
        escaped(title), escaped(caption), counts_steps_ ? "Step" : "Time (ps)", rows);
  }

  const EnergyDigest& digest_;
  bool counts_steps_;  ///< As a minimisation does.
};

std::vector<std::string> find_warnings(const EnergyDigest& digest) {
  std::vector<std::string> warnings;
  if (!digest.damage.empty()) {
    warnings.push_back(text("{}; the {} frames before that are shown", digest.damage, digest.frame_count));
  }
  const auto has_gaps = [&](const Term& term) { return term.whole.count() < digest.frame_count; };
  if (const auto term = std::ranges::find_if(digest.terms, has_gaps); term != digest.terms.end()) {
    warnings.push_back(text("{} is not finite in {} frames; such values are left out", term->name,
                            digest.frame_count - term->whole.count()));
  }
  return warnings;
}

}  // namespace

HealthPage make_health_page(const std::filesystem::path& energies) {
  const EnergyDigest digest = digest_energies(energies, drawn);
  const PageWriter writer(digest);
  HealthPage page{.warnings = find_warnings(digest)};
  std::string warnings;
  for (const std::string& warning : page.warnings) warnings += text("<p class=\"warning\">{}</p>\n", escaped(warning));
  page.html = text(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>{0}</title>
<style>{1}</style>
<h1>{0}</h1>
{2}<p>{3}</p>
<main>
{4}</main>
<details><summary>All terms</summary><table>
{5}</table></details>
<details><summary>Drawn with dygraphs</summary><pre>{6}</pre></details>
<script>{7}</script>
</html>
)",
                   escaped(energies.string()), page_assets::styles, warnings, writer.extent(), writer.plots(),
                   writer.table(), escaped(page_assets::licence), page_assets::scripts);
  return page;
}

}  // namespace octomd
