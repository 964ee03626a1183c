package dev.phonegate.companion;

import android.graphics.Rect;
import android.view.accessibility.AccessibilityNodeInfo;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/**
 * Visits nodes in pre-order, and stops at the limits of one request. It fetches what shows before
 * anything else, so that a limit costs the least.
 */
abstract class Walk {
  private static final long WINDOW_MS = 3_000;

  /** Nothing is asked of an app after this. Android then waits up to 5 s for the last answer. */
  private static final long REQUEST_MS = 7_000;

  /** Among more children than this, the first that shows is searched for by halves. */
  private static final int MANY_CHILDREN = 256;

  /** After this many children in a row that do not show, other branches have their turn. */
  private static final int TURN = 64;

  /** A bar that stays on the screen can belong to a section that has scrolled away. */
  private static final int PROBES = 300;

  private static final long PROBING_MS = 200;

  private static final class Branch implements Comparable<Branch> {
    final AccessibilityNodeInfo node;
    final Branch parent;
    final int index;
    final int depth;
    final Map<Integer, Branch> keptChildren = new TreeMap<>();
    boolean kept;
    boolean away;
    int firstChild;
    int childrenAsked;

    Branch(AccessibilityNodeInfo node, Branch parent, int index) {
      this.node = node;
      this.parent = parent;
      this.index = index;
      depth = parent == null ? 0 : parent.depth + 1;
    }

    /** A page's header and footer are shallower than its paragraphs. */
    @Override
    public int compareTo(Branch other) {
      return Integer.compare(depth, other.depth);
    }
  }

  private final boolean invisible;
  private final Rect display;
  private final long requestEnds = after(REQUEST_MS);
  private final Set<AccessibilityNodeInfo> seen = new HashSet<>();
  private final Queue<Branch> later = new ArrayDeque<>();
  private final Queue<Branch> away = new PriorityQueue<>();
  private long windowEnds;
  private long probingEnds;
  private int probes;
  private int kept;
  private boolean full;
  private boolean partial;

  Walk(boolean invisible) {
    this(invisible, null);
  }

  /** With a {@code display}, a node is left out unless it or a descendant shows there. */
  Walk(boolean invisible, Rect display) {
    this.invisible = invisible;
    this.display = display;
  }

  abstract void visit(AccessibilityNodeInfo node, int depth) throws Failure;

  /** Whether a limit left out something that may show. */
  final boolean isPartial() {
    return partial;
  }

  final void markPartial() {
    partial = true;
  }

  /** Whether another window may still be asked for its root. */
  final boolean hasRoom() {
    return !full && !isPast(requestEnds);
  }

  final void from(AccessibilityNodeInfo root) throws Failure {
    Branch top = new Branch(root, null, 0);
    if (!seen.add(root) || !keep(top)) {
      return;
    }
    windowEnds = after(WINDOW_MS);
    probes = 0;
    later.add(top);
    while (!later.isEmpty() || !away.isEmpty()) {
      expand(later.isEmpty() ? away.remove() : later.remove());
    }
    visitKept(top);
  }

  private void visitKept(Branch branch) throws Failure {
    visit(branch.node, branch.depth);
    for (Branch child : branch.keptChildren.values()) {
      visitKept(child);
    }
  }

  private void expand(Branch branch) {
    int count = branch.node.getChildCount();
    if (count > 0 && branch.depth + 1 >= Protocol.MAX_DEPTH) {
      partial |= !branch.away;
      return;
    }
    if (branch.childrenAsked == 0 && count > MANY_CHILDREN && display != null && !branch.away) {
      branch.firstChild = firstNotAbove(branch);
    }
    int misses = 0;
    while (branch.childrenAsked < count && mayAsk(branch)) {
      if (misses == TURN && !branch.away) {
        later.add(branch);
        return;
      }
      int index = (branch.firstChild + branch.childrenAsked) % count;
      branch.childrenAsked++;
      misses = takeChild(branch, index) ? 0 : misses + 1;
    }
  }

  /** Whether the child shows. */
  private boolean takeChild(Branch branch, int index) {
    AccessibilityNodeInfo node = branch.node.getChild(index);
    if (node == null) {
      // It has just gone, unless its app was too busy to answer.
      partial |= !branch.away && isLate();
      return false;
    }
    // An app's own node provider can list a child twice, or make a cycle.
    if (!(invisible || node.isVisibleToUser()) || !seen.add(node)) {
      return false;
    }
    Branch child = new Branch(node, branch, index);
    Whereabouts where = display == null ? Whereabouts.SHOWN : Whereabouts.of(node, display);
    if (where == Whereabouts.SHOWN) {
      if (keep(child)) {
        expand(child);
      }
      return true;
    }
    child.away = branch.away || where == Whereabouts.AWAY;
    if (node.getChildCount() > 0) {
      (child.away ? away : later).add(child);
    }
    return false;
  }

  private int firstNotAbove(Branch branch) {
    int middleOfParent = Nodes.bounds(branch.node).centerY();
    int low = 0;
    int high = branch.node.getChildCount() - 1;
    while (low < high && !isLate()) {
      int middle = (low + high) >>> 1;
      AccessibilityNodeInfo child = branch.node.getChild(middle);
      if (child != null
          && Whereabouts.of(child, display) != Whereabouts.SHOWN
          && Nodes.bounds(child).bottom < middleOfParent) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private boolean mayAsk(Branch branch) {
    boolean may = !full && !isLate();
    if (!branch.away) {
      partial |= !may;
      return may;
    }
    if (probes == 0) {
      probingEnds = after(PROBING_MS);
    }
    probes++;
    return may && probes <= PROBES && !isPast(probingEnds);
  }

  /** Keeps a branch and its ancestors, or none of them. */
  private boolean keep(Branch branch) {
    int needed = 0;
    for (Branch up = branch; up != null && !up.kept; up = up.parent) {
      needed++;
    }
    if (kept + needed > Protocol.MAX_NODES) {
      full = true;
      partial = true;
      return false;
    }
    kept += needed;
    for (Branch up = branch; up != null && !up.kept; up = up.parent) {
      up.kept = true;
      if (up.parent != null) {
        up.parent.keptChildren.put(up.index, up);
      }
    }
    return true;
  }

  private boolean isLate() {
    return isPast(windowEnds) || isPast(requestEnds);
  }

  static long after(long ms) {
    return System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(ms);
  }

  static boolean isPast(long time) {
    return System.nanoTime() - time > 0;
  }
}
