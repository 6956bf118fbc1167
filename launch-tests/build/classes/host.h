// Lets the tests reach the members and methods of a C++ object by their names.
#pragma once
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

struct Bytes {
    void* start;
    size_t size;
};

/// The address of each argument.
using Arguments = void* const*;

struct Host {
    std::shared_ptr<void> object;
    /// Each takes the number of bytes that a container is to have, or null to leave it as it is.
    std::map<std::string, std::function<Bytes(const size_t*)>> members;
    std::map<std::string, std::function<void(Arguments)>> methods;

    template <class T> void member(const char* name, T& value) {
        members[name] = [&value](const size_t*) { return Bytes{&value, sizeof value}; };
    }

    template <class T> void member(const char* name, std::vector<T>& values) {
        // An empty container then has an address too, which `memcpy` needs.
        values.reserve(1);
        members[name] = [&values](const size_t* size) {
            if (size) values.resize(*size / sizeof(T));
            return Bytes{values.data(), values.size() * sizeof(T)};
        };
    }

    template <class C, class... P> void method(const char* name, C& self, void (C::*method)(P...)) {
        methods[name] = [&self, method](Arguments arguments) {
            call(self, method, arguments, std::index_sequence_for<P...>());
        };
    }

    template <class C, class... P, size_t... I>
    static void call(C& self, void (C::*method)(P...), Arguments arguments, std::index_sequence<I...>) {
        (self.*method)(*static_cast<P*>(arguments[I])...);
    }
};

/// Makes an object of one of the written classes, or of one of the random ones. Null if there is none of that name.
Host* make_written(const std::string& name);
Host* make_random(const std::string& name);

#define CLASS(C, ...) \
    if (name == #C) { \
        using Self = C; \
        const auto self = std::make_shared<Self>(); \
        Host* host = new Host{self, {}, {}}; \
        __VA_ARGS__ \
        return host; \
    }
#define MEMBER(NAME) host->member(#NAME, self->NAME);
#define METHOD(NAME) host->method(#NAME, *self, &Self::NAME);
