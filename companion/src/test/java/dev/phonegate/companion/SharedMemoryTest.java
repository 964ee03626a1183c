package dev.phonegate.companion;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotEquals;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * From Android 16, apps are handed a block of shared memory that a process under app_process lacks.
 * Robolectric's shadows hide that, so this follows the calls in Android's own classes. It follows
 * each to the method that it names, and not to overrides.
 */
public class SharedMemoryTest {
  private static final String MEMORY = "com/android/internal/os/ApplicationSharedMemory";

  /** It catches the failure, and its caches then ask the system each time. */
  private static final String TOLERANT = "android/app/PropertyInvalidatedCache$NonceStore";

  /** The package manager calls it only for an app named "system", which no window or icon has. */
  private static final String NOT_TAKEN = "getSystemUiContext";

  /** An empty descriptor stands for every overload. */
  private record Call(String owner, String name, String descriptor) {}

  @Test
  public void nothingThatTheShellHostCallsNeedsIt() throws IOException {
    for (int level : new int[] {36, 37}) {
      assertEquals("API " + level, List.of(), wayToMemory(level, shellHostCalls()));
    }
  }

  @Test
  public void makingAKeyguardManagerWould() throws IOException {
    Call keyguard = new Call("android/app/KeyguardManager", "<init>", "");
    assertNotEquals(List.of(), wayToMemory(37, List.of(keyguard)));
  }

  private static List<Call> shellHostCalls() throws IOException {
    List<Call> calls = new ArrayList<>();
    for (Hidden hidden : Hidden.values()) {
      calls.add(new Call(hidden.owner.replace('.', '/'), hidden.member, ""));
    }
    // The context hands this one out behind its abstract class.
    for (String name : "<init> getApplicationInfo queryIntentActivities getText".split(" ")) {
      calls.add(new Call("android/app/ApplicationPackageManager", name, ""));
    }
    calls.add(new Call("android/hardware/input/InputManager", "<init>", ""));
    Path folder = Path.of("target/classes/dev/phonegate/companion");
    for (String file : folder.toFile().list()) {
      if (!file.matches("(AppHost|ServiceEditor|DispatchedTouch).*")) {
        for (MethodNode method : parse(Files.newInputStream(folder.resolve(file))).methods) {
          calls.addAll(callsOf(method));
        }
      }
    }
    return calls;
  }

  private static List<Call> callsOf(MethodNode method) {
    List<Call> calls = new ArrayList<>();
    for (AbstractInsnNode instruction : method.instructions) {
      if (instruction instanceof MethodInsnNode call) {
        calls.add(new Call(call.owner, call.name, call.desc));
        calls.add(new Call(call.owner, "<clinit>", ""));
        // The class that goes to getSystemService is the manager that is made.
        if (call.name.equals("getSystemService")
            && call.getPrevious() instanceof LdcInsnNode constant
            && constant.cst instanceof Type manager) {
          calls.add(new Call(manager.getInternalName(), "<init>", ""));
        }
      }
    }
    return calls;
  }

  /** The shortest chain of calls, from its end. Empty when there is none. */
  private static List<Call> wayToMemory(int level, List<Call> starts) throws IOException {
    Map<Call, Call> callers = new HashMap<>();
    starts.forEach(start -> callers.put(start, null));
    Queue<Call> waiting = new ArrayDeque<>(starts);
    Map<String, ClassNode> classes = new HashMap<>();
    try (ZipFile framework = new ZipFile("target/frameworks/" + level + ".jar")) {
      for (Call call = waiting.poll(); call != null; call = waiting.poll()) {
        if (call.owner.equals(MEMORY)) {
          List<Call> way = new ArrayList<>();
          for (Call step = call; step != null; step = callers.get(step)) {
            way.add(step);
          }
          return way;
        }
        ZipEntry entry = framework.getEntry(call.owner + ".class");
        if (entry == null || call.owner.equals(TOLERANT) || call.name.equals(NOT_TAKEN)) {
          continue;
        }
        if (!classes.containsKey(call.owner)) {
          classes.put(call.owner, parse(framework.getInputStream(entry)));
        }
        for (Call next : followers(call, classes.get(call.owner))) {
          if (!callers.containsKey(next)) {
            callers.put(next, call);
            waiting.add(next);
          }
        }
      }
    }
    return List.of();
  }

  private static List<Call> followers(Call call, ClassNode owner) {
    List<MethodNode> named =
        owner.methods.stream()
            .filter(
                method -> method.name.equals(call.name) && method.desc.startsWith(call.descriptor))
            .toList();
    return named.isEmpty()
        ? List.of(new Call(owner.superName, call.name, call.descriptor))
        : named.stream().flatMap(method -> callsOf(method).stream()).toList();
  }

  private static ClassNode parse(InputStream input) throws IOException {
    try (input) {
      ClassNode type = new ClassNode();
      new ClassReader(input).accept(type, ClassReader.SKIP_DEBUG);
      return type;
    }
  }
}
