#pragma once

#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace bench {

/// A few values by name, in the order in which they were first set.
template <class Value>
class Named {
 public:
  using Entry = std::pair<std::string, Value>;

  Named() = default;
  Named(std::initializer_list<Entry> entries) : entries_(entries) {}

  const Value* find(std::string_view name) const {
    for (const Entry& entry : entries_) {
      if (entry.first == name) return &entry.second;
    }
    return nullptr;
  }
  Value* find(std::string_view name) { return const_cast<Value*>(std::as_const(*this).find(name)); }
  bool contains(std::string_view name) const { return find(name) != nullptr; }

  const Value& at(std::string_view name) const {
    if (const Value* value = find(name)) return *value;
    throw std::out_of_range("nothing is named '" + std::string(name) + "'");
  }
  Value& at(std::string_view name) { return const_cast<Value&>(std::as_const(*this).at(name)); }

  Value& set(std::string_view name, Value value) {
    if (Value* present = find(name)) return *present = std::move(value);
    return entries_.emplace_back(std::string(name), std::move(value)).second;
  }
  void update(const Named& newer) {
    for (const auto& [name, value] : newer) set(name, value);
  }
  void erase(std::string_view name) {
    std::erase_if(entries_, [&](const Entry& entry) { return entry.first == name; });
  }

  std::vector<std::string> names() const {
    std::vector<std::string> all;
    all.reserve(entries_.size());
    for (const Entry& entry : entries_) all.push_back(entry.first);
    return all;
  }
  bool empty() const { return entries_.empty(); }
  std::size_t size() const { return entries_.size(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  auto begin() { return entries_.begin(); }
  auto end() { return entries_.end(); }

  bool operator==(const Named&) const = default;

 private:
  std::vector<Entry> entries_;
};

/// Things said about a machine or a build, such as "cpu": "AMD EPYC 9654".
using Facts = Named<std::string>;

}  // namespace bench
