#include "report/health_page.h"

#include <algorithm>
#include <array>
#include <boost/property_tree/detail/xml_parser_utils.hpp>
#include <cmath>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "report/energy_digest.h"
#include "report/page_assets.h"

namespace octomd {
namespace {

using Term = EnergyDigest::Term;

constexpr std::string_view total = "Total Energy", conserved = "Conserved En.", drift = "Drift";
constexpr auto drawn =
    std::to_array<std::string_view>({"Potential", total, "Temperature", "Pressure", "Density", conserved});

std::string escaped(const std::string& words) { return boost::property_tree::xml_parser::encode_char_entities(words); }

std::string number(double value) { return std::isfinite(value) ? text("{:.9g}", value) : "null"; }

std::string band(double lowest, double mean, double highest) {
  return text("[{},{},{}]", number(lowest), number(mean), number(highest));
}

/// They stay apart for colour-blind readers too.
const char* colour_of(std::size_t run) {
  constexpr std::array colours{"#1f63a8", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333", "#882255"};
  return colours[run % colours.size()];
}

/// One energy file's part of the page.
class RunOnPage {
 public:
  /// `key` stands before each of its lines.
  RunOnPage(EnergyDigest digest, std::string key) : digest_(std::move(digest)), key_(std::move(key)) {}

  /// As a minimisation does.
  bool counts_steps() const { return digest_.times_are_steps && digest_.find("Temperature") == nullptr; }

  std::string extent() const {
    std::string line =
        text("{} frames, from {} {:.9g} to {:.9g}{}.", digest_.frame_count, counts_steps() ? "step" : "time",
             digest_.first_time, digest_.last_time, counts_steps() ? "" : " ps");
    if (digest_.frames_per_point > 1) {
      line += text(" Each point is the mean of {} frames, and the band is their range.", digest_.frames_per_point);
    }
    return paragraph(line);
  }

  /// The term that the plot of this title shows, or null.
  const Term* term_for(std::string_view title) const {
    if (title != drift) return usable(title);
    return usable(conserved) != nullptr ? usable(conserved) : usable(total);
  }

  std::string caption(const Term& term, bool is_drift) const {
    const Trend& whole = term.whole;
    if (is_drift) return paragraph(text("{} changes by {:.3g} {} per ps", term.name, whole.slope(), term.unit));
    if (counts_steps()) return paragraph(text("Lowest {:.7g} {}", whole.lowest(), term.unit));
    return paragraph(text("Mean {:.7g} {}, standard deviation {:.3g}", whole.mean(), term.unit, whole.deviation()));
  }

  /// A drift is drawn from where its fit starts.
  std::string rows(const Term& term, bool is_drift) const {
    const Trend& whole = term.whole;
    const auto fit = [&](double time) { return whole.mean() + whole.slope() * (time - whole.mean_time()); };
    const double zero = is_drift ? fit(digest_.first_time) : 0;
    std::string list;
    for (const Trend& point : term.points) {
      if (point.count() == 0) continue;
      const double line = fit(point.mean_time()) - zero;
      list += text("{}[{},{}{}]", list.empty() ? "" : ",", number(point.mean_time()),
                   band(point.lowest() - zero, point.mean() - zero, point.highest() - zero),
                   is_drift ? ',' + band(line, line, line) : "");
    }
    return text("[{}]", list);
  }

  std::string table() const {
    std::string html = text("<tr><th>Term<th>Unit<th>Mean<th>Standard deviation<th>Lowest<th>Highest<th>Slope per {}\n",
                            counts_steps() ? "step" : "ps");
    for (const Term& term : digest_.terms) {
      const Trend& whole = term.whole;
      html += text("<tr><td>{}<td>{}", escaped(term.name), escaped(term.unit));
      html += whole.count() == 0 ? "<td>not finite\n"
                                 : text("<td>{:.7g}<td>{:.4g}<td>{:.7g}<td>{:.7g}<td>{:.4g}\n", whole.mean(),
                                        whole.deviation(), whole.lowest(), whole.highest(), whole.slope());
    }
    return text("<details><summary>{}All terms</summary><table>\n{}</table></details>\n", key_, html);
  }

 private:
  const Term* usable(std::string_view name) const {
    const Term* term = digest_.find(name);
    return term != nullptr && term->whole.count() > 0 ? term : nullptr;
  }

  std::string paragraph(const std::string& words) const { return text("<p>{}{}</p>", key_, escaped(words)); }

  EnergyDigest digest_;
  std::string key_;
};

/// Empty if no run has the term.
std::string plot_section(std::string_view title, std::span<const RunOnPage> runs) {
  std::string captions;
  std::string curves;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const Term* term = runs[index].term_for(title);
    if (term == nullptr) continue;
    captions += runs[index].caption(*term, title == drift);
    curves += text(R"(<data data-colour="{}" data-label="{}" data-rows="{}"></data>)", colour_of(index),
                   runs.size() > 1 ? text("run {}", index + 1) : "value", runs[index].rows(*term, title == drift));
  }
  if (curves.empty()) return "";
  return text("<section><h2>{}</h2>{}<div class=\"plot\" data-axis=\"{}\">{}</div></section>\n", title, captions,
              runs.front().counts_steps() ? "Step" : "Time (ps)", curves);
}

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

HealthPage make_health_page(std::span<const std::filesystem::path> files) {
  HealthPage page;
  std::vector<RunOnPage> runs;
  const bool compares = files.size() > 1;
  for (const std::filesystem::path& file : files) {
    EnergyDigest digest = digest_energies(file, drawn);
    for (const std::string& warning : find_warnings(digest)) {
      page.warnings.push_back(compares ? text("run {}: {}", runs.size() + 1, warning) : warning);
    }
    const std::string key =
        text(R"(<b style="color: {}">{}. {}</b> )", colour_of(runs.size()), runs.size() + 1, escaped(file.string()));
    runs.emplace_back(std::move(digest), compares ? key : "");
    if (runs.back().counts_steps() != runs.front().counts_steps()) {
      throw Error(ErrorKind::usage,
                  text("of {} and {}, one is a minimisation and one is not", files.front().string(), file.string()),
                  "give each a page of its own");
    }
  }
  const bool has_plots = *page_assets::scripts != '\0';
  if (!has_plots) page.warnings.emplace_back("there are no plots, since octomd was built without dygraphs");

  std::string top;
  std::string plots;
  std::string tables;
  for (const std::string& warning : page.warnings) top += text("<p class=\"warning\">{}</p>\n", escaped(warning));
  for (const RunOnPage& run : runs) {
    top += run.extent();
    tables += run.table();
  }
  for (const std::string_view name : drawn) plots += plot_section(name == conserved ? drift : name, runs);
  if (has_plots) {
    top += "<p>Drag across a plot to zoom, and double-click to go back.</p>";
    tables +=
        text("<details><summary>Drawn with dygraphs</summary><pre>{}</pre></details>\n", escaped(page_assets::licence));
  }
  page.html = text(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>{0}</title>
<style>{1}</style>
<h1>{0}</h1>
{2}
<main>
{3}</main>
{4}<script>{5}</script>
</html>
)",
                   compares ? text("{} runs", files.size()) : escaped(files.front().string()), page_assets::styles, top,
                   plots, tables, page_assets::scripts);
  return page;
}

}  // namespace octomd
