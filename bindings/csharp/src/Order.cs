using System.Numerics;

namespace Phalanx
{
    /// <summary>What units of the RTS are told to do. Points are in cells, and types go by their names in the rules.</summary>
    public readonly struct Order
    {
        internal readonly string Name, TypeName;
        internal readonly PhxOrder Raw;

        private Order(string name, string typeName, PhxOrder raw) => (Name, TypeName, Raw) = (name, typeName, raw);

        /// <summary>Go there, and ignore enemies on the way.</summary>
        public static Order Move(Vector2 to) => new Order("move", null, default).At(to);
        /// <summary>Go there, and fight every enemy on the way.</summary>
        public static Order AttackMove(Vector2 to) => new Order("attack-move", null, default).At(to);
        /// <summary>Follow this enemy and strike it.</summary>
        public static Order Attack(uint target) => new Order("attack", null, default).On(target);
        /// <summary>Stand, but chase enemies in sight.</summary>
        public static Order Stop() => new Order("stop", null, default);
        /// <summary>Stand fast, and strike only what comes into range.</summary>
        public static Order Hold() => new Order("hold", null, default);
        /// <summary>Attack-move there and back, over and over.</summary>
        public static Order Patrol(Vector2 to) => new Order("patrol", null, default).At(to);
        /// <summary>Carry loads from the deposit nearest to this point.</summary>
        public static Order Gather(Vector2 to) => new Order("gather", null, default).At(to);
        /// <summary>Build this type there.</summary>
        public static Order Build(string type, Vector2 to) => new Order("build", type, default).At(to);
        /// <summary>Add a unit of this type to the shortest queue of these buildings.</summary>
        public static Order Train(string type) => new Order("train", type, default);
        /// <summary>Take the last entry from each building's queue. <see cref="WithValue"/> names another.</summary>
        public static Order Cancel() => new Order("cancel", null, default);
        /// <summary>Send the units that these buildings train there.</summary>
        public static Order Rally(Vector2 to) => new Order("rally", null, default).At(to);
        /// <summary>Jump there, or as far towards it as the unit can.</summary>
        public static Order Teleport(Vector2 to) => new Order("teleport", null, default).At(to);
        /// <summary>Turn into this one of the type's stances.</summary>
        public static Order Stance(string type) => new Order("stance", type, default);
        /// <summary>Add this research to the shortest queue of these buildings.</summary>
        public static Order Research(string type) => new Order("research", type, default);
        /// <summary>Cast this ability, perhaps <see cref="At"/> a point or <see cref="On"/> a unit.</summary>
        public static Order Cast(string type) => new Order("cast", type, default);
        /// <summary>Get into this transport or building.</summary>
        public static Order Enter(uint target) => new Order("enter", null, default).On(target);
        /// <summary>Let all passengers out there.</summary>
        public static Order Unload(Vector2 to) => new Order("unload", null, default).At(to);
        /// <summary>Repair this friend.</summary>
        public static Order Repair(uint target) => new Order("repair", null, default).On(target);
        /// <summary>A command of the game's logic, perhaps with a point, a unit or a value.</summary>
        public static Order Logic(string type) => new Order("logic", type, default);

        /// <summary>The same order, behind the units' other orders.</summary>
        public Order Queued() => With(OrderFlags.Queued, Raw);

        /// <summary>The same move, attack-move or patrol, in formation.</summary>
        public Order InFormation() => With(OrderFlags.Formation, Raw);

        /// <summary>The same order, at this point.</summary>
        public Order At(Vector2 point)
        {
            PhxOrder raw = Raw;
            (raw.X, raw.Y) = (point.X, point.Y);
            return With(OrderFlags.Point, raw);
        }

        /// <summary>The same order, on the unit with this id.</summary>
        public Order On(uint target)
        {
            PhxOrder raw = Raw;
            raw.Target = target;
            return With(OrderFlags.Target, raw);
        }

        /// <summary>The same order, with the number for the logic, or the entry to cancel.</summary>
        public Order WithValue(int value)
        {
            PhxOrder raw = Raw;
            raw.Value = value;
            return With(OrderFlags.Value, raw);
        }

        private Order With(OrderFlags flag, PhxOrder raw)
        {
            raw.Flags |= flag;
            return new Order(Name, TypeName, raw);
        }
    }
}
