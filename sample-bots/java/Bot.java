import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.regex.Pattern;

/** A Palestra bot that plays every game at random. Make choose() cleverer. */
public final class Bot {
  private static final Random RANDOM = new Random();

  /** Matches a string, a bracket or a bare word. The parser needs no commas or colons. */
  private static final Pattern TOKEN =
      Pattern.compile("\"(?:[^\"\\\\]|\\\\.)*+\"|[\\[\\]{}]|[\\w.+-]+");

  /** Picks one of the turn's "legal" moves. The position is in its "state". */
  private static String choose(Map<?, ?> turn) {
    List<?> legal = (List<?>) turn.get("legal");
    return (String) legal.get(RANDOM.nextInt(legal.size()));
  }

  /** Answers the referee's messages until its input ends. */
  public static void main(String[] args) throws IOException {
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    var output = new PrintStream(System.out, false, StandardCharsets.UTF_8);
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      Map<?, ?> message = (Map<?, ?>) parse(line);
      if ("start".equals(message.get("type"))) {
        RANDOM.setSeed(((Number) message.get("seed")).longValue());
        output.println("{\"ready\":true}");
      } else if ("turn".equals(message.get("type"))) {
        int ply = ((Number) message.get("ply")).intValue();
        output.println("{\"ply\":" + ply + ",\"move\":\"" + choose(message) + "\"}");
      }
      output.flush();
    }
  }

  /** Reads JSON as Map, List, String (escapes left as they are), Double, Boolean and null. */
  private static Object parse(String json) {
    Queue<String> tokens = new ArrayDeque<>();
    TOKEN.matcher(json).results().forEach(token -> tokens.add(token.group()));
    return parse(tokens.remove(), tokens);
  }

  private static Object parse(String token, Queue<String> rest) {
    return switch (token.charAt(0)) {
      case '{' -> {
        var map = new HashMap<Object, Object>();
        for (String key = rest.remove(); !key.equals("}"); key = rest.remove()) {
          map.put(parse(key, rest), parse(rest.remove(), rest));
        }
        yield map;
      }
      case '[' -> {
        var list = new ArrayList<Object>();
        for (String item = rest.remove(); !item.equals("]"); item = rest.remove()) {
          list.add(parse(item, rest));
        }
        yield list;
      }
      case '"' -> token.substring(1, token.length() - 1);
      case 't', 'f' -> Boolean.valueOf(token);
      case 'n' -> null;
      default -> Double.valueOf(token);
    };
  }
}
