// A Palestra bot that plays every game at random. Make `choose` cleverer.
//
// The referee's JSON has no spaces between its parts, so it is read in place.

#include <iostream>
#include <random>
#include <string>
#include <string_view>
#include <vector>

// The text of one JSON value. A string keeps its quotes and its escapes.
using Json = std::string_view;

// Returns the items of a list. For an object, it returns each key and then its value.
std::vector<Json> items(Json json) {
    std::vector<Json> found;
    int depth = 0;
    bool quoted = false;
    for (size_t start = 1, at = 1; at < json.size(); at++) {
        const char letter = json[at];
        if (quoted) {
            if (letter == '\\') at++;
            quoted = letter != '"';
        } else if (letter == '"') {
            quoted = true;
        } else if (letter == '[' || letter == '{') {
            depth++;
        } else if (depth > 0) {
            if (letter == ']' || letter == '}') depth--;
        } else if (letter == ',' || letter == ':' || letter == ']' || letter == '}') {
            if (at > start) found.push_back(json.substr(start, at - start));
            start = at + 1;
        }
    }
    return found;
}

// Returns the value of an object's field, or null if there is no such field.
Json field(Json object, const std::string &name) {
    const std::vector<Json> parts = items(object);
    for (size_t key = 0; key + 1 < parts.size(); key += 2) {
        if (parts[key] == '"' + name + '"') return parts[key + 1];
    }
    return "null";
}

// Picks one of the turn's "legal" moves. The position is in its "state".
Json choose(Json turn, std::mt19937 &random) {
    const std::vector<Json> legal = items(field(turn, "legal"));
    return legal[std::uniform_int_distribution<size_t>(0, legal.size() - 1)(random)];
}

int main() {
    std::ios::sync_with_stdio(false);
    std::mt19937 random;
    for (std::string line; std::getline(std::cin, line);) {
        const Json type = field(line, "type");
        // std::endl flushes. Without that, the line would wait in a buffer until time runs out.
        if (type == "\"start\"") {
            random.seed(std::stoul(std::string(field(line, "seed"))));
            std::cout << "{\"ready\":true}" << std::endl;
        } else if (type == "\"turn\"") {
            const Json ply = field(line, "ply"), move = choose(line, random);
            std::cout << "{\"ply\":" << ply << ",\"move\":" << move << "}" << std::endl;
        }
    }
}
