#include "harness/worker/protocol.hpp"

#include <nlohmann/json.hpp>

namespace bench::protocol {
namespace {

template <class Value, class Encode>
Json encode_each(const Named<Value>& values, const Encode& encode_one) {
  Json object = Json::object();
  for (const auto& [name, value] : values) object[name] = encode_one(value);
  return object;
}

template <class Values, class Decode>
Values decode_each(const Json& object, const Decode& decode_one) {
  Values values;
  for (const auto& member : object.items()) values.set(member.key(), decode_one(member.value()));
  return values;
}

Json encode_spec(const ArraySpec& spec) {
  return {{"dtype", to_string(spec.dtype)}, {"shape", spec.shape}};
}

ArraySpec decode_spec(const Json& message) {
  return {parse_dtype(message.at("dtype").get<std::string>()), message.at("shape").get<Shape>()};
}

Json encode_param(const ParamValue& value) {
  return std::visit([](const auto& held) { return Json(held); }, value);
}

ParamValue decode_param(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_number_float()) return value.get<double>();
  return value.get<std::int64_t>();
}

}  // namespace

Json encode(const Facts& facts) {
  return encode_each(facts, [](const std::string& fact) { return fact; });
}

Facts decode_facts(const Json& message) {
  return decode_each<Facts>(message, [](const Json& fact) { return fact.get<std::string>(); });
}

Json encode(const Problem& problem) {
  return {{"params", encode_each(problem.params, encode_param)},
          {"inputs", encode_each(problem.inputs, encode_spec)},
          {"outputs", encode_each(problem.outputs, encode_spec)},
          {"threads", problem.threads},
          {"binary", problem.binary}};
}

Problem decode_problem(const Json& message) {
  return {.params = decode_each<Params>(message.at("params"), decode_param),
          .inputs = decode_each<ArraySpecs>(message.at("inputs"), decode_spec),
          .outputs = decode_each<ArraySpecs>(message.at("outputs"), decode_spec),
          .threads = message.at("threads"),
          .binary = message.value("binary", "")};
}

Json encode(const Timing& timing) {
  Json message{{"seconds", timing.seconds},
               {"overrun_seconds", timing.overrun_seconds},
               {"waited_seconds", timing.waited_seconds},
               {"others_waited_seconds", timing.others_waited_seconds},
               {"held", timing.held}};
  if (timing.host_seconds) message["host_seconds"] = *timing.host_seconds;
  if (timing.gpu) {
    message["clock_hz"] = timing.gpu->clock_hz;
    message["throttle_reasons"] = timing.gpu->throttle_reasons;
  }
  return message;
}

Timing decode_timing(const Json& message) {
  Timing timing{.seconds = message.at("seconds"),
                .waited_seconds = message.at("waited_seconds"),
                .others_waited_seconds = message.value("others_waited_seconds", 0.0),
                .held = message.at("held")};
  if (message.contains("host_seconds")) timing.host_seconds = message["host_seconds"].get<double>();
  if (message.contains("clock_hz")) {
    timing.gpu = GpuState{message["clock_hz"], message.at("throttle_reasons")};
  }
  return timing;
}

Json encode(const Audit& audit) {
  Json message{{"late_work", audit.late_work},
               {"starts_early", audit.starts_early},
               {"why_no_record", audit.why_no_record}};
  if (audit.peak_memory_bytes) message["peak_memory_bytes"] = *audit.peak_memory_bytes;
  return message;
}

Audit decode_audit(const Json& message) {
  Audit audit{message.at("late_work"), message.at("starts_early"), message.at("why_no_record")};
  if (message.contains("peak_memory_bytes")) {
    audit.peak_memory_bytes = message["peak_memory_bytes"].get<double>();
  }
  return audit;
}

Json encode(const Arrays& arrays) {
  return encode_each(arrays, [](const Array& array) {
    Json message = encode_spec(array);
    message["path"] = array.memory().path();
    return message;
  });
}

Arrays map_arrays(const Json& message, SharedMemory::Access access) {
  return decode_each<Arrays>(message, [&](const Json& array) {
    const ArraySpec spec = decode_spec(array);
    const auto path = array.at("path").get<std::string>();
    return Array(spec, std::make_shared<SharedMemory>(path, spec.bytes(), access));
  });
}

}  // namespace bench::protocol
